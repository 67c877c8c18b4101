from collections.abc import Mapping

import pytest

from evo.core.errors import RefusedEditError
from evo.edits import apply_reply
from tests.edits.replies import CART, FILES, MENDED, block

TWINS = {"shop/cart.py": CART, "old/cart.py": CART}


class Unlisted(Mapping):
    """A repository too large to list, in which only the cart may be read."""

    def __getitem__(self, path):
        assert path != "old/cart.py"
        return TWINS[path]

    def __contains__(self, path):
        return path in TWINS

    def __iter__(self):
        raise AssertionError("The files were listed.")

    __len__ = __iter__


@pytest.mark.parametrize(
    "lead",
    [
        "shop/cart.py",
        "shop\\cart.py",
        ".\\shop\\cart.py",
        "b/shop/cart.py",
        "--- a/shop/cart.py",
        "/home/me/project/shop/cart.py",
        "C:\\project\\shop\\cart.py",
        "### 1. `shop/cart.py`:",
        "# File: shop/cart.py",
        "**Path:** shop/cart.py",
        "// shop/cart.py",
        "shop/cart.py:4-5",
        "shop/cart.py (line 4)",
        '<file path="shop/cart.py">',
        '```python title="shop/cart.py"',
        "```python:shop/cart.py",
        "shop/cart.py\n\nThe sign is wrong.\n````python",
        "The sign in `shop/cart.py` is wrong, so:",
    ],
)
def test_a_path_is_found_in_any_dress_without_listing_the_files(lead):
    assert apply_reply(block(path=lead), Unlisted()) == {"shop/cart.py": MENDED}


@pytest.mark.parametrize("lead", ["", "cart.py", "python", "Mend `total`, e.g. like this:"])
def test_the_files_shown_settle_which_one_is_meant(lead):
    assert apply_reply(block(path=lead), Unlisted(), shown=["shop/cart.py"]) == {"shop/cart.py": MENDED}


@pytest.mark.parametrize("lead", ["", "path/in/the/repo.py", "As a.bin shows, this is wrong:"])
def test_with_nothing_shown_all_text_files_are_searched(lead):
    assert apply_reply(block(path=lead), {**FILES, "a.bin": "\0\n" + CART}) == {"shop/cart.py": MENDED}


def test_a_file_that_was_not_shown_needs_its_path():
    with pytest.raises(RefusedEditError, match="in no file"):
        apply_reply(block(path=""), {**FILES, "a.py": "x\n"}, shown=["a.py"])


def test_a_wrong_path_is_offered_the_right_one():
    with pytest.raises(RefusedEditError, match=r"Did you mean shop/cart\.py"):
        apply_reply(block(path="src/cart.py"), FILES)


@pytest.mark.parametrize(
    ("lead", "path"),
    [
        ("Makefile", "Makefile"),
        (".gitignore", ".gitignore"),
        ("shop/__init__.py\n```python", "shop/__init__.py"),
        ("**New file: `shop/tax.py`**", "shop/tax.py"),
        ("Now create `shop/tax.py` with the rate:", "shop/tax.py"),
        ("b/shop/tax.py", "shop/tax.py"),
        ("./cart.py", "cart.py"),
        ("`my notes/é.txt`", "my notes/é.txt"),
    ],
)
def test_a_new_file_is_made_where_it_was_meant(lead, path):
    assert apply_reply(block("", "x\n", lead), FILES) == {path: "x\n"}


@pytest.mark.parametrize(
    "lead",
    [
        *["", "```python", "Here is the new file:", "Fix:", "path/to/file.py", "cart.py"],
        *["/etc/a.py", "~/a.py", "C:\\a.py", "shop/../../a.py", "..\\a.py", ".", "new/"],
        *[".git/config", "sub/.GIT/hooks/a", "a\0.py", "a\x1b.py", "a\ud800.py", "a" * 300 + ".py"],
        *["shop", "shop/cart.py/a.py"],
    ],
    ids=lambda lead: ascii(lead[:20]),
)
def test_no_stray_or_impossible_file_is_made(lead):
    with pytest.raises(RefusedEditError):
        apply_reply(block("", "x\n", lead), FILES)
