def split_bill(cents, people):
    pass
