def persistence(n):
    pass
