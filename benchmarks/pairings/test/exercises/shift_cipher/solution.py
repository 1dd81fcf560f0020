def encode(text, key):
    out = ""
    for ch in text:
        if "a" <= ch <= "z":
            out += chr((ord(ch) - ord("a") + key) % 26 + ord("a"))
        else:
            out += ch
    return out
