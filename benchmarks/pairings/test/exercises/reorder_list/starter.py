def reorder(stock, targets):
    pass
