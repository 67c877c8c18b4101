"""Whether a commit meets a spec. Tests alone say so, in the sandbox and on a new copy."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from evo.branches.branch import Branch
from evo.branches.checking import OUT_OF_TIME, Tester
from evo.branches.runs import StoredRun
from evo.branches.trees import tree_of
from evo.core.errors import InputError
from evo.core.report import COMMAND
from evo.evaluation import Criteria
from evo.evaluation.criteria import EVERYTHING, selects
from evo.specs.spec import Spec

_SKIPPED = " (skipped)"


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


class Prover(Tester):
    """Holds commits against specs."""

    def lacking(self, proof: Proof, commit: str) -> list[str]:
        """The tests of `proof` that fail on `commit`, are skipped, or do not run there."""
        report = self.report(tree_of(self.repo, commit), proof.command, proof.tests if proof.written else ())
        if report.timed_out:
            return [OUT_OF_TIME]
        # A model's tests were accepted for those that failed, so one that it skips was never asked for.
        bad = dict.fromkeys(() if proof.written else report.skipped, _SKIPPED)
        bad |= dict.fromkeys((*report.failed, *report.unbuilt), "")
        bad = {test: why for test, why in bad.items() if not selects(self.task.ignore, test)}
        lacking = set[str]()
        for pattern in proof.tests or [EVERYTHING]:
            named = {test for test in (*report.passed, *bad) if _names(pattern, test, written=proof.written)}
            own = [
                (test or "the build") + bad[test] for test in bad if test in named or selects([test], pattern)
            ]
            lacking.update(own or ([] if named else [f"{pattern or COMMAND} (did not run)"]))
        return sorted(lacking)

    def meets(self, proof: Proof, commit: str) -> bool:
        """Whether nothing is lacking. A command that cannot run there meets nothing."""
        try:
            return not self.lacking(proof, commit)
        except InputError:
            return False

    def broken(self, runs: Sequence[StoredRun], before: str, after: str) -> list[str]:
        """The tests that fail on `after`, although they pass on `before`, are new, or were a run's goal."""
        usual = [run for run in runs if run.config["test"] in (None, self.task.test)]
        searched = [each for run in usual for each in run.records(Criteria)]
        written = [path for run in runs for path in run.result.written_tests or ()]
        try:
            return self.failing(tree_of(self.repo, before), tree_of(self.repo, after), searched, written)
        except InputError:
            if runs and not (usual or self.task.test):
                return []  # The repository has no tests but the specs' own.
            raise


def only_skips(lacking: Sequence[str]) -> bool:
    """Whether tests are `lacking` although none fails, so that a search would have nothing to go by."""
    return bool(lacking) and all(test.endswith(_SKIPPED) for test in lacking)


def _names(pattern: str, test: str, *, written: bool) -> bool:
    """Other runners than pytest name a test file by its stem, or tell only how the whole command ended."""
    if selects([pattern], test):
        return True
    file = PurePosixPath(test.partition("::")[0])
    return written and (
        test == COMMAND or (file.suffix != ".py" and file.stem == PurePosixPath(pattern).stem)
    )
