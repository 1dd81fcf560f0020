def best_laps(laps):
    pass
