"""A task's real cascade, with no search around it."""

import asyncio
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from textwrap import dedent

from evo import evaluation, sandbox
from evo.core.candidate import Candidate
from evo.evaluation import Cascade
from evo.repo import load_task
from tests.tasks import task_folder

WRONG, RIGHT = "def answer(): return 0\n", "def answer(): return 42\n"
ORACLE = {
    "oracle.py": WRONG,
    "tests/test_answer.py": "from oracle import answer\ndef test_answer(): assert answer() == 42\n",
}
FIX = {"oracle.py": RIGHT}


@cache
def kind():
    return asyncio.run(sandbox.choose())


def tidy(files):
    return {path: text and dedent(text).lstrip("\n") for path, text in files.items()}


@dataclass
class Judge:
    runner: asyncio.Runner
    cascade: Cascade
    start: Candidate

    @property
    def criteria(self):
        return self.cascade.criteria

    def __call__(self, changes=None, *, fresh=False):
        return self.runner.run(self.cascade.evaluate(self.start.changed(tidy(changes or {})), fresh=fresh))

    def grade(self, changes):
        return self.runner.run(self.cascade.grade(self.start.changed(tidy(changes))))


@contextmanager
def judging(folder, repo=ORACLE, *, hidden=None, goal="Mend it.", confined=True, **settings):
    """`settings` are the keys of task.yaml. With no `repo`, `folder` is a task already."""
    if repo:
        task_folder(folder, tidy(repo), hidden=tidy(hidden or {}), settings=settings, goal=goal)
    opening = evaluation.judging(load_task(str(folder)), sandbox=kind() if confined else "none")
    stack = AsyncExitStack()
    with asyncio.Runner() as runner:
        cascade, snapshot = runner.run(stack.enter_async_context(opening))
        try:
            yield Judge(runner, cascade, Candidate(snapshot))
        finally:
            runner.run(stack.aclose())
