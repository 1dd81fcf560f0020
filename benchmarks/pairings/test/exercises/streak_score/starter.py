def score(throws):
    pass
