"""Collects the lines of the repository that each test runs."""

from __future__ import annotations

import sys
import threading
from contextlib import contextmanager
from types import FrameType
from typing import Any, Iterator

from .repository import Repository


class Tracer:
    """Traces all threads. Code outside the repository costs one call for each frame, and none for a line."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._paths: dict[str, str | None] = {}
        self._own: set[tuple[str, int]] = set()
        self._shared: set[tuple[str, int]] = set()
        self._sharing = 0
        self._describing = False

    def start(self) -> None:
        """Trace from here on, also if a test or a stack overflow has switched tracing off."""
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    @contextmanager
    def sharing(self) -> Iterator[None]:
        """Mark the lines that run meanwhile as ones whose effects outlast the test."""
        self._sharing += 1
        try:
            yield
        finally:
            self._sharing -= 1

    def take(self) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
        """The lines run since the last call, by path: all of them, and those that other tests share."""
        taken = self._own, self._shared
        self._own, self._shared = set(), set()
        return self._by_path(taken[0]), self._by_path(taken[1])

    def _by_path(self, lines: set[tuple[str, int]]) -> dict[str, list[int]]:
        grouped: dict[str, list[int]] = {}
        for file, number in list(lines):
            if number:
                grouped.setdefault(str(self._paths[file]), []).append(number)
        return grouped

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        code = frame.f_code
        if code.co_filename not in self._paths:
            self._paths[code.co_filename] = self._repository.relative(code.co_filename)
        if self._paths[code.co_filename] is None or self._describing:
            return None
        if code.co_name == "__repr__" and _called_by_pytest(frame):
            # It runs only in failing tests, to word their messages, and would look the most suspect.
            self._describing = True
            return self._on_describing
        if code.co_name != "<module>":
            return self._on_line
        self._sharing += 1  # A module that one test imports is there for all the later ones.
        return self._on_module_line

    def _on_line(self, frame: FrameType, event: str, argument: object) -> Any:
        if event == "line":
            line = (frame.f_code.co_filename, frame.f_lineno)
            self._own.add(line)
            if self._sharing:
                self._shared.add(line)
        return self._on_line

    def _on_describing(self, frame: FrameType, event: str, argument: object) -> Any:
        self._describing = event != "return"
        return self._on_describing

    def _on_module_line(self, frame: FrameType, event: str, argument: object) -> Any:
        self._on_line(frame, event, argument)
        if event == "return":
            self._sharing -= 1
        return self._on_module_line


def _called_by_pytest(frame: FrameType | None) -> bool:
    while frame and not frame.f_globals.get("__name__", "").startswith("_pytest."):
        frame = frame.f_back
    return frame is not None and frame.f_globals["__name__"].startswith(("_pytest._io", "_pytest.assertion"))
