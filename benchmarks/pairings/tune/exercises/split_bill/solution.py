def split_bill(cents, people):
    base = cents // people
    extra = cents % people
    shares = []
    for position in range(people):
        if position < extra:
            shares.append(base + 1)
        else:
            shares.append(base)
    return shares
