def score(throws):
    total = streak = 0
    for throw in throws:
        if throw == "hit":
            streak += 1
            total += min(streak, 3)
        else:
            streak = 0
    return total
