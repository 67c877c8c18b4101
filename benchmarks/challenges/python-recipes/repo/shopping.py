"""Turns a week's meal plan into a shopping list."""

from collections import defaultdict
from dataclasses import dataclass
from math import ceil

BASE_UNITS = {"kg": ("g", 1000), "l": ("ml", 1000), "tbsp": ("ml", 15), "tsp": ("ml", 5)}

Item = tuple[str, str]
"""What to buy and the unit it is counted in, such as ("flour", "g")."""


@dataclass(frozen=True)
class Ingredient:
    amount: float
    unit: str
    name: str


@dataclass(frozen=True)
class Recipe:
    title: str
    serves: int
    ingredients: list[Ingredient]


def measure(ingredient: Ingredient) -> tuple[Item, float]:
    """The item and its amount in grams or millilitres. Other units are kept as they are."""
    unit, factor = BASE_UNITS.get(ingredient.unit, (ingredient.unit, 1))
    return (ingredient.name.lower(), unit), ingredient.amount * factor


def shopping_list(plan: list[tuple[Recipe, int]], pantry: list[Ingredient]) -> list[str]:
    """What to buy, in alphabetical order, to cook each recipe for its number of people.

    Each item's total is rounded up to a whole number.
    """
    needed: dict[Item, float] = defaultdict(float)
    for recipe, people in plan:
        for ingredient in recipe.ingredients:
            item, amount = measure(ingredient)
            needed[item] = amount * people / recipe.serves
    for ingredient in pantry:
        item, amount = measure(ingredient)
        needed[item] -= amount
    return [f"{ceil(amount)} {unit} {name}" for (name, unit), amount in sorted(needed.items()) if amount > 0]
