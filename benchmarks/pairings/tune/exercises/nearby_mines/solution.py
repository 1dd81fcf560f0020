def nearby_mines(field, row, col):
    total = 0
    for r in range(row - 1, row + 2):
        for c in range(col - 1, col + 2):
            inside = 0 <= r < len(field) and 0 <= c < len(field[0])
            if inside and (r, c) != (row, col) and field[r][c] == "*":
                total += 1
    return total
