from shopping import Ingredient, Recipe, shopping_list

PANCAKES = Recipe("Pancakes", 4, [Ingredient(200, "g", "flour"), Ingredient(0.5, "l", "milk")])
LOAF = Recipe("Loaf", 8, [Ingredient(0.5, "kg", "Flour"), Ingredient(2, "tsp", "salt")])


def test_a_recipe_is_scaled_to_the_party():
    assert shopping_list([(PANCAKES, 6)], []) == ["300 g flour", "750 ml milk"]


def test_amounts_are_rounded_up():
    assert shopping_list([(LOAF, 1)], []) == ["63 g flour", "2 ml salt"]


def test_the_pantry_is_used_first():
    pantry = [Ingredient(1, "kg", "flour"), Ingredient(100, "ml", "milk"), Ingredient(1, "jar", "honey")]
    assert shopping_list([(PANCAKES, 4)], pantry) == ["400 ml milk"]


def test_a_weekend_of_baking():
    assert shopping_list([(PANCAKES, 4), (LOAF, 8)], []) == ["700 g flour", "500 ml milk", "10 ml salt"]


def test_an_empty_plan():
    assert shopping_list([], []) == []
