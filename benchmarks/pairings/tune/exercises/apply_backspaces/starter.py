def apply_backspaces(keys):
    pass
