def pages_to_print(text):
    pass
