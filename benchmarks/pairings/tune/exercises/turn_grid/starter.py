def turn_grid(grid):
    pass
