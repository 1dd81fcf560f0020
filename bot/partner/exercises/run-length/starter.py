def encode(text):
    pass
