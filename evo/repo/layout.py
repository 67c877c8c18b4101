"""What a workspace should hold, at a cost that follows the size of the patch."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from evo.core.candidate import Changes


class Original(Enum):
    """A folder, or the source's file at the same path."""

    FOLDER = auto()
    FILE = auto()


class Link(NamedTuple):
    """A symbolic link."""

    target: str


Content = Original | Link | str | bytes
"""What stands at a path. Text is a changed file's, and bytes are bytecode."""


class Layout:
    """The `contents` of `source` by path, with `links` in place of its folders of dependencies.

    `links` are large and only read, so they are not copied. `added` are files that `source` lacks.
    """

    def __init__(self, source: Path, links: Mapping[str, Path], added: Mapping[str, str] = {}) -> None:
        self.contents: dict[str, Content] = {}
        self._children: defaultdict[str, set[str]] = defaultdict(set)
        self._bytecode: defaultdict[str, set[str]] = defaultdict(set)
        pending = [""]
        while pending:
            folder = pending.pop()
            with os.scandir(source / folder) as entries:
                for entry in entries:
                    if (path := folder + entry.name) not in links and (content := _content(entry)):
                        self._add(path, content)
                        pending += [f"{path}/"] if content is Original.FOLDER else []
        for name, installed in links.items():
            for path, link in _linked(installed.parents[name.count("/")].resolve(), name).items():
                self._add(path, link)
        for path, text in added.items():
            self._add(path, text)

    def add_bytecode(self, module: str, path: str, code: bytes) -> None:
        """Hold `code` at `path`, for as long as `module` is unchanged."""
        self._bytecode[module].add(path)
        self._add(path, code)

    def overlay(self, changes: Changes) -> dict[str, Content | None]:
        """What `changes` make of the paths that they bear on; `None` is nothing.

        A folder goes with its last file. A link or a file gives way to changed files beneath its path.
        """
        overlay: dict[str, Content | None] = dict(changes)
        overlay |= {path: None for module in changes for path in self._bytecode.get(module, ())}
        for folder in sorted(overlay.keys() | _folders(overlay), reverse=True):
            if children := self._children.get(folder):
                stays = any(overlay.get(child, Original.FILE) is not None for child in children)
                overlay[folder] = Original.FOLDER if stays else overlay.get(folder)
        written = (path for path, text in changes.items() if text is not None)
        return overlay | dict.fromkeys(_folders(written), Original.FOLDER)

    def _add(self, path: str, content: Content) -> None:
        self.contents[path] = content
        if folder := parent(path):
            self._children[folder].add(path)
            if folder not in self.contents:
                self._add(folder, Original.FOLDER)


def parent(path: str) -> str:
    """The folder that holds `path`. The top one is the empty string."""
    return path.rpartition("/")[0]


def _folders(paths: Iterable[str]) -> set[str]:
    parents = set(map(parent, paths)) - {""}
    return parents | _folders(parents) if parents else parents


def _content(entry: os.DirEntry[str]) -> Content | None:
    if entry.is_symlink():
        return Link(str(Path(entry).readlink()))
    if entry.is_dir():
        return None if entry.name == "__pycache__" else Original.FOLDER
    return Original.FILE if entry.is_file() else None


def _linked(tree: Path, path: str) -> dict[str, Link]:
    """Links that stand for the dependencies at `path` in `tree`: a single one, if it can be.

    But node_modules links to the repository's own packages, and those must lead to the candidate's copy.
    """
    entry = tree / path
    if "node_modules/" in path and entry.is_symlink() and (real := entry.resolve()).is_relative_to(tree):
        if "node_modules" not in real.relative_to(tree).parts:
            return {path: Link(os.path.relpath(real, entry.parent))}
    elif (entry.name in ("node_modules", ".bin") or entry.name.startswith("@")) and entry.is_dir():
        inner = (_linked(tree, f"{path}/{child.name}") for child in entry.iterdir())
        links = {name: link for each in inner for name, link in each.items()}
        if not all(link.target.startswith("/") for link in links.values()):
            return links
    return {path: Link(str(entry))}
