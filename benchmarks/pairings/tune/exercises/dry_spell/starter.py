def dry_spell(rainfall):
    pass
