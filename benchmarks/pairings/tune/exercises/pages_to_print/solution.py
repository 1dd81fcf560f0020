def pages_to_print(text):
    pages = set()
    for part in text.split(","):
        if "-" in part:
            first, last = part.split("-")
            pages.update(range(int(first), int(last) + 1))
        elif part.strip():
            pages.add(int(part))
    return sorted(pages)
