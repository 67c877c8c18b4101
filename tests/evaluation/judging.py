"""A task's real cascade, with no search around it."""

import asyncio
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from textwrap import dedent

from evo import sandbox
from evo.core.candidate import Candidate
from evo.evaluation import Cascade, Lint, LocalExecutor, Score, Syntax, Tests, measure_baseline, prepare
from evo.repo import Editable, Snapshot, load_task, scratch_folder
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
    task, executor, box = load_task(str(folder)), LocalExecutor(), kind() if confined else "none"
    with scratch_folder() as scratch, asyncio.Runner() as runner, ExitStack() as stack:
        snapshot = Snapshot(task.repo, scratch / "snapshot")
        site = runner.run(prepare(task, snapshot, box, scratch / "run", scratch))
        runner.run(executor.start(site, 1))
        stack.callback(lambda: runner.run(executor.close()))
        criteria = runner.run(measure_baseline(task, snapshot, site.toolchain, executor))
        stages = {"syntax": Syntax(), "lint": Lint(), "tests": Tests(), "score": Score()}
        cascade = Cascade(task, Editable(task, snapshot), criteria, stages, executor, traceable=False)
        yield Judge(runner, cascade, Candidate(snapshot))
