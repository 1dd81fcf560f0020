def has_clash(bookings):
    ordered = sorted(bookings)
    for i in range(1, len(ordered)):
        if ordered[i][0] < ordered[i - 1][1]:
            return True
    return False
