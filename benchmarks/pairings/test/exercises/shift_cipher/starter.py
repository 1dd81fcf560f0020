def encode(text, key):
    pass
