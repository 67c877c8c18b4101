"""Small tasks, and ways to run evo on them, for the tests that go end to end."""

import json
import os
import subprocess
import sys
from pathlib import Path

from evo import journal
from evo.core.candidate import encode

SHOP = {
    "shop/__init__.py": "",
    "shop/cart.py": """\
def total(prices):
    amount = 0
    for price in prices:
        amount -= price
    return amount
""",
    "shop/tax.py": "def with_tax(amount, rate):\n    return amount - amount * rate\n",
    "tests/test_cart.py": """\
from shop.cart import total

def test_total():
    assert total([2, 3]) == 5

def test_empty():
    assert total([]) == 0
""",
    "tests/test_tax.py": """\
from shop.tax import with_tax

def test_tax():
    assert with_tax(10, 0.5) == 15
""",
}
"""Two independent faults in two files."""


def block(path, search, replace):
    return f"{path}\n<<<<<<< SEARCH\n{search}\n=======\n{replace}\n>>>>>>> REPLACE\n"


FIX_CART = block("shop/cart.py", "        amount -= price", "        amount += price")
FIX_TAX = block("shop/tax.py", "    return amount - amount * rate", "    return amount + amount * rate")


def write(folder, files):
    """Write `files`, text or bytes by path, beneath `folder`, and return it."""
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content if isinstance(content, bytes) else encode(content))
    return folder


def task_folder(folder, repo=SHOP, *, hidden=None, settings=None, goal="Mend the shop."):
    """A task folder; `settings` is task.yaml."""
    write(folder / "repo", repo)
    write(folder / "hidden", hidden or {})
    return write(folder, {"TASK.md": goal, "task.yaml": json.dumps(settings or {})})


def endpoint(server, *, priced=True):
    """The keys that send both tiers to a `StandIn`, with no review and no MLflow."""
    keys = ["models=endpoint", f"models.api_base={server.url}", "review=none", "tracking=none"]
    keys += ["models.fast.name=small", "models.strong.name=large", "retry.first_wait=0.01"]
    return keys + (["models.fast.price=[1,2]", "models.strong.price=[10,20]"] if priced else [])


def prompt(request):
    """All the text of a request that a `StandIn` got."""
    return "\n".join(message["content"] for message in request["messages"])


def command(*arguments):
    return [sys.executable, "-m", "evo", *map(str, arguments)]


def evo_command(*arguments, env=None, **options):
    """Run the command in a process of its own, in the working folder."""
    return subprocess.run(
        command(*arguments),
        capture_output=True,
        text=True,
        env=os.environ | (env or {}),
        check=False,
        **options,
    )


def records(folder, kind):
    """The records of one kind in a run's journal."""
    return [entry.parse(kind) for entry in journal.read(Path(folder)) if entry.holds(kind)]
