def average(scores):
    if not scores:
        return 0
    return sum(scores) / len(scores)


def letter(score):
    if score >= 90:
        return "A"
    if score >= 80:
        return "B"
    if score >= 70:
        return "C"
    return "F"


def report(students):
    letters = {}
    for name, scores in students.items():
        letters[name] = letter(average(scores))
    return letters
