def longest_climb(heights):
    best = run = 0
    for i in range(len(heights)):
        if i > 0 and heights[i] > heights[i - 1]:
            run += 1
        else:
            run = 1
        best = max(best, run)
    return best
