def longest_climb(heights):
    pass
