def shopping_list(recipe, pantry):
    pass
