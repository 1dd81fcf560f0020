def hailstone(n):
    pass
