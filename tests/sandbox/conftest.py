import asyncio

import pytest

from evo.sandbox import Box, Profile


@pytest.fixture
def make_box(kind, tmp_path):
    """Makes boxes of the test's kind, and closes them. Takes the fields of a profile."""
    boxes = []

    def make(*, python=None, preload=(), root=tmp_path / "root", **fields):
        root.mkdir(parents=True, exist_ok=True)
        boxes.append(Box(kind, Profile(root, tmp_path / "scratch", **fields), python=python, preload=preload))
        return boxes[-1]

    yield make
    for made in boxes:
        asyncio.run(made.close())


@pytest.fixture
def box(make_box):
    return make_box()


@pytest.fixture
def write(tmp_path):
    """Writes a file beneath the test's folder, and returns its path."""

    def written(name, text="canary"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    return written
