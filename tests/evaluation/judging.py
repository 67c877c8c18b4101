"""A task's real cascade, with no search around it."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from textwrap import dedent

from evo import evaluation, sandbox
from evo.core.candidate import Candidate
from evo.evaluation import Cascade, Criteria, Lint, Syntax, Tests
from evo.evaluation.bench import Timeouts
from evo.repo import load_task
from tests.tasks import task_folder

WRONG, RIGHT = "def answer(): return 0\n", "def answer(): return 42\n"
ORACLE = {
    "oracle.py": WRONG,
    "tests/test_answer.py": "from oracle import answer\ndef test_answer(): assert answer() == 42\n",
}
ANSWER = "tests/test_answer.py::test_answer"
FIX = {"oracle.py": RIGHT}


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


def failing(target=ANSWER, *, kept=()):
    """The criteria of a suite in which only `target` fails."""
    limits = Timeouts(60, 30, stop_at_hang=True)
    return Criteria(limits, kept=frozenset(kept), targets=frozenset([target]))


@asynccontextmanager
async def _unmeasured(task, criteria, **how):
    async with evaluation.workshop(task, **how) as shop:
        stages = {"syntax": Syntax(), "lint": Lint(), "tests": Tests()}
        yield Cascade(task, shop.editable, criteria, stages, shop.executor, traceable=False), shop.snapshot


@contextmanager
def judging(folder, repo=ORACLE, *, hidden=None, goal="Mend it.", confined=True, known=None, **settings):
    """`settings` are the keys of task.yaml. With no `repo`, `folder` is a task already.

    Criteria that are `known` are not measured, which is most of the cost of a test.
    """
    if repo:
        task_folder(folder, tidy(repo), hidden=tidy(hidden or {}), settings=settings, goal=goal)
    task, how = load_task(str(folder)), {"sandbox": kind() if confined else "none"}
    opening = _unmeasured(task, known, **how) if known else evaluation.judging(task, **how)
    stack = AsyncExitStack()
    with asyncio.Runner() as runner:
        cascade, snapshot = runner.run(stack.enter_async_context(opening))
        try:
            yield Judge(runner, cascade, Candidate(snapshot))
        finally:
            runner.run(stack.aclose())
