def nearby_mines(field, row, col):
    pass
