def shopping_list(recipe, pantry):
    to_buy = {}
    for item, needed in recipe.items():
        missing = needed - pantry.get(item, 0)
        if missing > 0:
            to_buy[item] = missing
    return to_buy
