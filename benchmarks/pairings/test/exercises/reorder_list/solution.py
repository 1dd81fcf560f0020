def reorder(stock, targets):
    order = {}
    for item, target in targets.items():
        short = target - stock.get(item, 0)
        if short > 0:
            order[item] = short
    return order
