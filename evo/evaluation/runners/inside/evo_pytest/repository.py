"""Tells the repository's files from all others, and its tests from the code under test."""

from __future__ import annotations

import os
import re
import sys

import pytest

_TEST = re.compile(r"(^|/)(tests?/|(conftest|tests?|test_[^/]*|[^/]*_test)\.py$)")


class Repository:
    """The workspace of one run."""

    def __init__(self, root: str) -> None:
        self.root = root + os.sep
        # Tests may mock or change the working folder, so this relies on strings alone.
        self._venv = (sys.prefix + os.sep,) if sys.prefix.startswith(self.root) else ()
        self._behind: dict[str, str | None] = {}
        self.test_files: set[str | None] = set()

    def relative(self, filename: str) -> str | None:
        """The path of a file within the repository, or `None` if it is not one of its own."""
        if not filename.startswith(self.root) or filename.startswith(self._venv):
            return None
        path = os.path.normpath(filename[len(self.root) :])
        return None if path.startswith("../") else path

    def behind(self, filename: str) -> str | None:
        """As `relative`, for a name that may be relative itself, or lead through links."""
        if filename not in self._behind:
            self._behind[filename] = (
                None if filename[:1] == "<" else self.relative(os.path.realpath(filename))
            )
        return self._behind[filename]

    def is_under_test(self, filename: str) -> bool:
        """Whether the file belongs to the repository, and not to its tests."""
        path = self.relative(filename)
        return path is not None and path not in self.test_files and not _TEST.search(path)

    def name(self, node: pytest.Item | pytest.Collector) -> str:
        """pytest's own id, but from the repository's root wherever pytest has its rootdir."""
        path = self.relative(str(node.path))
        _, separator, name = node.nodeid.partition("::")
        if path is None:
            return node.nodeid if separator else ""
        return path + separator + name
