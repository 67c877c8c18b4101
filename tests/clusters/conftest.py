import shutil
from pathlib import Path

import pytest

from tests.clusters.cluster import isolated


@pytest.fixture(scope="session")
def cluster():
    with isolated() as made:
        shutil.copy(Path(__file__).with_name("watching.py"), made.private)
        yield made


@pytest.fixture(scope="session")
def _nodes():
    return {}


def _fresh(node):
    for name in ("visits", "hold", "hang", "hanging", "break"):
        (node.tmp / name).unlink(missing_ok=True)
    return node


@pytest.fixture
def head(cluster, _nodes):
    if "head" not in _nodes:
        _nodes["head"] = cluster.add_node("head", head=True)
    return _fresh(_nodes["head"])


@pytest.fixture
def far(cluster, head, _nodes):
    """A node that sees none of the driver's files, and speaks another language."""
    if not ("far" in _nodes and _nodes["far"].alive()):
        _nodes["far"] = cluster.add_node("far", blind=True, env={"LANGUAGE": "far"})
    return _fresh(_nodes["far"])
