"""A small repository, and a scripted agent that mends it, for the tests of the servers."""

import json
import time
from pathlib import Path

from tests.branches.repos import git
from tests.tasks import FIX_CART, FIX_TAX, SHOP, block, write

PLAN = "## T1: Cart\nNeeds: none\nMend shop/cart.py.\n## T2: Tax\nNeeds: none\nMend shop/tax.py."
COMMENT = block("shop/tax.py", "def with_tax(amount, rate):", "def with_tax(amount, rate):  # Gross.")
REPLIES = {"plan": PLAN, "propose": [FIX_CART, FIX_TAX, COMMENT], "review": "Verdict: approve"}


def shop(replies=REPLIES, **keys):
    """Make the working folder a repository with two faults. Under `strategy=team`, each is a ticket."""
    write(Path.cwd(), SHOP)
    for arguments in (
        ("init", "-q", "-b", "main"),
        ("config", "user.name", "Ada"),
        ("config", "user.email", "ada@example.org"),
        ("add", "."),
        ("commit", "-qm", "Begin"),
    ):
        git(*arguments)
    usual = {"task": ".", "models": "script", "review": "none", "tracking": "none", "window": 2}
    agents = {"script": {"kind": "scripted", "replies": replies}}
    Path("evo.yaml").write_text(json.dumps(usual | {"agents": agents} | keys))
    return Path.cwd()


def eventually(look, seconds=120):
    """What `look` gives, once that is true."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "It never came to that."
        time.sleep(0.1)
    return found
