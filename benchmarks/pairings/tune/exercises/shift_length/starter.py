def shift_length(start, end):
    pass
