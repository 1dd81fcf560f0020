def average(scores):
    pass


def letter(score):
    pass


def report(students):
    pass
