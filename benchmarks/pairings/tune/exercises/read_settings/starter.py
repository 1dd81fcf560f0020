def read_settings(text):
    pass
