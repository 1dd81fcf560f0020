from solution import shopping_list


def test_short_of_one_thing():
    assert shopping_list({"eggs": 6}, {"eggs": 2}) == {"eggs": 4}


def test_not_in_the_pantry():
    assert shopping_list({"rice": 300}, {"salt": 50}) == {"rice": 300}


def test_more_than_enough():
    assert shopping_list({"milk": 1, "oats": 80}, {"milk": 3, "oats": 30}) == {"oats": 50}


def test_exactly_enough():
    assert shopping_list({"lemons": 2}, {"lemons": 2}) == {}


def test_arguments_unchanged():
    recipe = {"flour": 500}
    pantry = {"flour": 200}
    assert shopping_list(recipe, pantry) == {"flour": 300}
    assert recipe == {"flour": 500}
    assert pantry == {"flour": 200}
