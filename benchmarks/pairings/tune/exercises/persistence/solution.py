def persistence(n):
    rounds = 0
    while n >= 10:
        product = 1
        for digit in str(n):
            product *= int(digit)
        n = product
        rounds += 1
    return rounds
