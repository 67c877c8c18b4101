"""A repository in a real box, as the tests of runners, toolchains and lint need it."""

import asyncio
import shutil
from contextlib import contextmanager
from dataclasses import dataclass
from textwrap import dedent

from evo.core.task import Task
from evo.evaluation.lint import lint
from evo.evaluation.runners import run_tests
from evo.evaluation.toolchain import Toolchain, detect
from evo.sandbox import Box, Profile, choose


def write(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(dedent(text).lstrip("\n"))


@dataclass
class Bench:
    box: Box
    toolchain: Toolchain

    def write(self, files):
        write(self.box.profile.root, files)
        for cache in list(self.box.profile.root.rglob("__pycache__")):
            shutil.rmtree(cache)

    def run(self, timeout=60, **options):
        return asyncio.run(run_tests(self.box, self.toolchain, timeout=timeout, **options))

    def lint(self, *paths, timeout=60):
        return asyncio.run(lint(self.box, self.toolchain, paths, timeout=timeout))


@contextmanager
def bench(folder, files, **task):
    """Writes `files` to the user's tree, `folder/repo`, and opens a box on a copy of it."""
    repo, root, scratch = folder / "repo", folder / "work space", folder / "scratch"
    repo.mkdir(parents=True, exist_ok=True)
    write(repo, files)
    shutil.copytree(repo, root, symlinks=True, ignore=shutil.ignore_patterns(".venv"))
    kind = asyncio.run(choose())
    toolchain = asyncio.run(detect(Task("task", repo, **task), root, kind))
    profile = Profile(root, scratch, toolchain.readable, (repo,), toolchain.env(root, scratch))
    box = Box(kind, profile, python=toolchain.python, preload=toolchain.preload)
    try:
        yield Bench(box, toolchain)
    finally:
        asyncio.run(box.close())
