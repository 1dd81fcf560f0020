def is_balanced(text):
    opener_of = {")": "(", "]": "[", "}": "{"}
    still_open = []
    for character in text:
        if character in "([{":
            still_open.append(character)
        elif character in opener_of:
            if not still_open:
                return False
            if still_open.pop() != opener_of[character]:
                return False
    return not still_open
