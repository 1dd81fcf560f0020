def turn_grid(grid):
    if not grid:
        return []
    turned = []
    for col in range(len(grid[0])):
        new_row = []
        for row in reversed(grid):
            new_row.append(row[col])
        turned.append(new_row)
    return turned
