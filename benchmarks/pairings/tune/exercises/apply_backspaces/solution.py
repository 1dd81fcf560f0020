def apply_backspaces(keys):
    screen = []
    for key in keys:
        if key != "<":
            screen.append(key)
        elif screen:
            screen.pop()
    return "".join(screen)
