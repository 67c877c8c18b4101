"""Whether a commit meets a spec. Tests alone say so, in the sandbox and on a new copy."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from evo.branches import trees
from evo.branches.branch import Branch
from evo.branches.checking import check
from evo.branches.copies import copy_task
from evo.branches.repository import Repository
from evo.branches.runs import StoredRun
from evo.core.errors import InputError
from evo.core.report import COMMAND, Report
from evo.core.task import Task
from evo.evaluation import Bench, Criteria, workshop
from evo.evaluation.baseline import generous
from evo.evaluation.criteria import EVERYTHING, selects
from evo.repo import load_task, scratch_folder
from evo.sandbox import Kind, insist
from evo.specs.spec import Spec


@dataclass(frozen=True)
class Proof:
    """What shows a spec: the `tests` that a `command` runs. Either may be the task's own."""

    command: str | None
    tests: tuple[str, ...]
    written: bool = False
    """The tests are files that a model wrote."""


@dataclass(frozen=True)
class Suite:
    """The night's `test` key, in the journal of a run whose spec may have replaced it."""

    test: str | None


def proof_of(spec: Spec, branch: Branch | None) -> Proof | None:
    """The spec's own; or the tests that were written for it, if it is on `branch`."""
    if spec.tests or spec.test:
        return Proof(spec.test, spec.tests)
    commits = branch.commits if branch else ()
    ours = (each.trailers for each in commits if each.trailers.get("Spec") == spec.version)
    return next((Proof(None, (each["Tests"],), written=True) for each in ours if "Tests" in each), None)


@dataclass
class Prover:
    """Runs the tests of `task` on commits of `repo`."""

    repo: Repository
    task: Task
    confined: bool
    _reports: dict[object, Report] = field(default_factory=dict, init=False)

    def lacking(self, proof: Proof, commit: str) -> list[str]:
        """The tests of `proof` that fail on `commit`, or do not run there."""
        key = trees.tree_of(self.repo, commit), proof.command, proof.tests if proof.written else ()
        if key not in self._reports:
            self._reports[key] = asyncio.run(self._test(*key))
        report, lacking = self._reports[key], list[str]()
        bad = [test for test in (*report.failed, *report.unbuilt) if not selects(self.task.ignore, test)]
        for pattern in proof.tests or [EVERYTHING]:
            named = [test for test in (*report.passed, *bad) if _names(pattern, test, written=proof.written)]
            failing = [test or "the build" for test in bad if test in named or selects([test], pattern)]
            lacking += failing or ([] if named else [f"{pattern or COMMAND} (did not run)"])
        return ["(the tests ran out of time)"] if report.timed_out else sorted(set(lacking))

    def meets(self, proof: Proof, commit: str) -> bool:
        """Whether nothing is lacking. A command that cannot run there meets nothing."""
        try:
            return not self.lacking(proof, commit)
        except InputError:
            return False

    def broken(self, runs: Sequence[StoredRun], before: str, after: str) -> list[str]:
        """The tests that fail on `after`, although they pass on `before`, are new, or were a run's goal."""
        usual = [run for run in runs if run.config["test"] in (None, self.task.test)]
        checking = check(
            self.repo,
            self.task,
            (trees.tree_of(self.repo, before), trees.tree_of(self.repo, after)),
            searched=[each for run in usual for each in run.records(Criteria)],
            written=[path for run in runs for path in run.result.written_tests or ()],
            confined=self.confined,
        )
        try:
            verdict = asyncio.run(checking)
        except InputError:
            if runs and not (usual or self.task.test):
                return []  # The repository has no tests but the specs' own.
            raise
        return [] if verdict.passed else list(verdict.failing) or ["(the tests ran out of time)"]

    async def _test(self, tree: str, command: str | None, also: tuple[str, ...]) -> Report:
        async def test(bench: Bench) -> Report:
            bench.checkout({})
            return await bench.test(generous(self.task), also=also)

        with scratch_folder() as scratch:
            kind: Kind = await insist("sandbox=none", scratch) if self.confined else "none"
            task = replace(self.task, test=command or self.task.test)
            copy = load_task(str(copy_task(self.repo, task, tree, scratch / task.name)))
            async with workshop(copy, sandbox=kind) as shop:
                return await shop.executor.run(test, fresh=True)


def _names(pattern: str, test: str, *, written: bool) -> bool:
    """Other runners than pytest name a test file by its stem, or tell only how the whole command ended."""
    if selects([pattern], test):
        return True
    file = PurePosixPath(test.partition("::")[0])
    return written and (
        test == COMMAND or (file.suffix != ".py" and file.stem == PurePosixPath(pattern).stem)
    )
