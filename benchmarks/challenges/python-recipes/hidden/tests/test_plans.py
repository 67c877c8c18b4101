from shopping import Ingredient, Recipe, shopping_list

SOUP = Recipe("Soup", 4, [Ingredient(1, "head", "garlic")])
CRUMBLE = Recipe("Crumble", 2, [Ingredient(80, "g", "butter"), Ingredient(20, "g", "butter")])


def test_the_same_meal_three_times_is_rounded_once():
    assert shopping_list([(SOUP, 2)] * 3, []) == ["2 head garlic"]


def test_an_ingredient_that_a_recipe_lists_twice():
    assert shopping_list([(CRUMBLE, 2)], []) == ["100 g butter"]


def test_the_pantry_is_counted_once():
    assert shopping_list([(CRUMBLE, 2), (CRUMBLE, 4)], [Ingredient(250, "g", "butter")]) == ["50 g butter"]


def test_unlike_units_stay_apart():
    toast = Recipe("Toast", 1, [Ingredient(1, "tbsp", "butter")])
    assert shopping_list([(CRUMBLE, 2), (toast, 1)], []) == ["100 g butter", "15 ml butter"]
