def find(items, target):
    pass
