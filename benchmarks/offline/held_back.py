"""A task's conftest.py: it leaves out the tests that held_back.txt names.

The hidden grade lays a shorter held_back.txt over the one that the search saw.
"""

import pytest


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    held_back = set((config.rootpath / "held_back.txt").read_text().splitlines())
    items[:] = [item for item in items if item.nodeid not in held_back]
