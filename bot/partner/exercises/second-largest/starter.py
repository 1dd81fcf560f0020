def second_largest(numbers):
    pass
