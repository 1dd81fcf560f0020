def dry_spell(rainfall):
    longest = 0
    current = 0
    for amount in rainfall:
        if amount == 0:
            current += 1
            longest = max(longest, current)
        else:
            current = 0
    return longest
