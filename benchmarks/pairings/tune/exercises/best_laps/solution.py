def best_laps(laps):
    best = {}
    for name, seconds in laps:
        if seconds is None:
            continue
        if name not in best or seconds < best[name]:
            best[name] = seconds
    return best
