"""The final grade: the visible and the hidden tests together, in a new process."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from evo.core.candidate import Candidate
from evo.core.evaluation import Evaluation
from evo.core.report import Report
from evo.core.task import Task
from evo.evaluation.baseline import generous
from evo.evaluation.bench import Bench
from evo.evaluation.criteria import EVERYTHING, Criteria
from evo.journal.records import Grade

_TEST_FILE = re.compile(
    r"(^|/)(test_[^/]*\.(py|sh)|[^/]*_test\.(py|go)|tests/[^/]*\.rs|[^/]*[._-](test|spec)\.[cm]?[jt]s)$"
)
_DECLARES_A_TEST = re.compile(r"\bdef test|#\[(\w+::)?test\b|\b(test|it)\(")
_NAMES_ITS_FILE = re.compile(r"[^:]+\.(py|rs|[cm]?[jt]s)::")
NONSENSE = ") This is no program in any language. (\n"


def is_test_file(path: str) -> bool:
    """Whether a runner would look for tests in it, going by its name."""
    return bool(_TEST_FILE.search(path))


async def grade(task: Task, criteria: Criteria, candidate: Candidate, bench: Bench) -> Grade:
    """It passes if every visible test that counts does, and every hidden test has run and passed."""
    criteria = _with_hidden(task, criteria)

    async def run(spoilt: Mapping[str, str]) -> tuple[Report, Evaluation]:
        bench.checkout({**candidate.changes, **task.hidden, **spoilt})
        report = await bench.test(criteria.timeouts, cold=True, also=list(task.hidden))
        return report, criteria.judge(report, Evaluation())

    report, verdict = await run({})
    skipped = (test for test in report.skipped - criteria.skippable if criteria.counts(test))
    failing = {*verdict.failing, *(test for test in skipped if _is_hidden(task, test))}
    if failing or not verdict.passed:
        return Grade(False, tuple(sorted(failing)))

    reported = {*report.passed, *report.failed, *report.skipped}
    by_file = any(map(_NAMES_ITS_FILE.match, reported))
    for path, text in task.hidden.items():
        if not is_test_file(path) or criteria.sets_aside(path):
            continue
        if any(_is_from(path, test) for test in reported):
            continue
        # Where ids do not tell, a file has not run if the command passes with nonsense in its place.
        if (by_file and _DECLARES_A_TEST.search(text)) or (await run({path: NONSENSE}))[1].passed:
            failing.add(f"{path} (did not run)")
    return Grade(not failing, tuple(sorted(failing)))


def _with_hidden(task: Task, criteria: Criteria) -> Criteria:
    def visible(tests: frozenset[str]) -> frozenset[str]:
        """A hidden file may take the place of a visible one, whose tests then rightly do not report."""
        return frozenset(test for test in tests if not _is_hidden(task, test))

    return replace(
        criteria,
        timeouts=replace(generous(task), stop_at_hang=criteria.timeouts.stop_at_hang),
        kept=visible(criteria.kept),
        targets=visible(criteria.targets),
        awaited=visible(criteria.awaited) | {EVERYTHING},
        must_pass=None,
    )


def _is_hidden(task: Task, test: str) -> bool:
    return any(_is_from(path, test) for path in task.hidden)


def _is_from(path: str, test: str) -> bool:
    """Other runners than pytest name a file from its crate's root, or by what it was compiled to."""
    file, hidden = PurePosixPath(test.partition("::")[0]), PurePosixPath(path)
    return file == hidden or (file.suffix not in ("", ".py") and file.stem == hidden.stem)
