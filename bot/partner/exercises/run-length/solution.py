def encode(text):
    encoded = ""
    length = 0
    for index, character in enumerate(text):
        length += 1
        if index + 1 == len(text) or text[index + 1] != character:
            encoded += character + str(length)
            length = 0
    return encoded
