"""Replies and files that the tests of edits share."""

from hypothesis import strategies as st

from evo.edits.lines import shown_lines
from evo.edits.page import Page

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


def format_edit(path, text, start, end, lines):
    """The block that puts `lines` in place of lines `start` to `end`, with the context that it needs."""
    page, margin = Page(text), 0
    while True:
        above, below = page.lines[max(0, start - 1 - margin) : start - 1], page.lines[end : end + margin]
        search = [*above, *page.lines[start - 1 : end], *below]
        replace = [*above, *shown_lines("".join(f"{line}\n" for line in lines)), *below]
        is_clear = replace and "".join(search).strip() and len(page.find(search)) == 1
        if is_clear or len(search) == len(page.lines):
            n = max(20, *map(len, [*search, *replace])) + 1  # Wider than any line that looks like a marker.
            return "\n".join(
                [f"`{path}`", f"{'<' * n} SEARCH", *search, "=" * n, *replace, f"{'>' * n} REPLACE\n"]
            )
        margin = margin * 2 or 1
