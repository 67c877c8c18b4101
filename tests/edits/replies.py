"""Replies and files that the tests of edits share."""

from hypothesis import strategies as st

CART = (
    "def total(items):\n    amount = 0\n    for item in items:\n        amount -= item\n    return amount\n"
)
MENDED = CART.replace("-=", "+=")
FILES = {"shop/cart.py": CART}
WRONG, RIGHT = "        amount -= item\n", "        amount += item\n"

AWKWARD = [
    "",
    " ",
    "a",
    "b",
    "  a",
    "\ta",
    "a ",
    "=======",
    "<<<<<<< SEARCH",
    ">>>>>>> REPLACE",
    "```",
    "1: a",
]
AWKWARD += ["<think>", "</think>", "a\fb", "a\u2028b", "é", "the lines as they are", "=" * 21]
lines = st.lists(st.sampled_from(AWKWARD), max_size=10)
texts = st.lists(st.sampled_from(["a\n", "b\n", "c\n", "\n", "a\r\n", "\udce9\n", "z"]), max_size=12).map(
    "".join
)


def block(search=WRONG, replace=RIGHT, path="shop/cart.py"):
    return f"{path}\n<<<<<<< SEARCH\n{search}=======\n{replace}>>>>>>> REPLACE\n"
