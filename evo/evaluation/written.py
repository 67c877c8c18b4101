"""Model-written tests: where their file goes, and whether it shows anything."""

import re
from collections import Counter
from dataclasses import replace
from itertools import count
from pathlib import PurePosixPath

from evo.core.candidate import Candidate, Files
from evo.core.errors import InputError
from evo.core.evaluation import Evaluation
from evo.core.report import COMMAND
from evo.core.task import Task
from evo.evaluation import diagnosis
from evo.evaluation.baseline import generous
from evo.evaluation.bench import Bench
from evo.evaluation.criteria import Criteria
from evo.evaluation.exam import Exam
from evo.evaluation.grading import NONSENSE, is_test_file
from evo.evaluation.runners import NOT_RUN
from evo.evaluation.stages import Lint, Stage, Syntax
from evo.evaluation.toolchain import Toolchain
from evo.journal.records import Tryout

_STEM = re.compile(r"^(test_)?.*?([._-](?:test|spec))?(\.\w+)$")


def place(task: Task, files: Files, criteria: Criteria) -> tuple[str, str]:
    """A new path beside the test file that is nearest to the goal, named like it; and that file's text."""
    ran = Counter(test.partition("::")[0] for test in criteria.kept)
    words = set(re.findall(r"[a-z]{3,}", task.goal.lower()))

    def nearness(path: str) -> tuple[bool, int, int]:
        named = words.intersection(re.findall(r"[a-z]{3,}", PurePosixPath(path).stem.lower())) - {"test"}
        return path in ran, len(named), ran[path]

    usual = "tests/all.rs" if "Cargo.toml" in files else "test_all.py"
    model = PurePosixPath(max(sorted(filter(is_test_file, files)), key=nearness, default=usual))
    names = (_STEM.sub(rf"\g<1>wish{'' if n == 1 else n}\2\3", model.name) for n in count(1))
    paths = (str(model.with_name(name)) for name in names)
    path = next(each for each in paths if each not in files and each not in task.hidden)
    return path, files.get(str(model), "")


def regardless(criteria: Criteria, toolchain: Toolchain) -> Criteria:
    """For `wish.reproduce=always`: `criteria` with the failing tests set aside, which now await new ones."""
    if criteria.targets or criteria.awaited:
        raise InputError(
            f"`{toolchain.test}` fails already and names no test, so the failure cannot be set aside. "
            "Name a command that passes with test=, or one that reports each test; see docs/runners.md."
        )
    return replace(criteria, blind=True)


async def probe(task: Task, criteria: Criteria, path: str, bench: Bench) -> Tryout:
    """Whether the test command runs a new file at `path`. If it passes with nonsense there, it does not."""
    bench.checkout({path: NONSENSE})
    report = await bench.test(generous(task), cold=True, also=[path])
    if not replace(criteria, must_pass=None).judge(report, Evaluation()).passed:
        return Tryout(None)
    return Tryout(
        f"No test of {task.name} shows the goal, and `{bench.toolchain.test}` would not run a new test file, "
        f"{path}. Name a command that finds new files with test=, "
        "or add a test that fails until the goal is met."
    )


async def try_out(task: Task, criteria: Criteria, candidate: Candidate, bench: Bench) -> Tryout:
    """What the unpatched code makes of `candidate`, which adds one test file and nothing else."""
    # The task's own linter may reject for style, which does not matter here.
    stages: dict[str, Stage] = {"syntax": Syntax()} if task.lint else {"syntax": Syntax(), "lint": Lint()}
    if rejected := (await Exam(task, criteria, stages).take(candidate, None, bench)).rejected:
        return Tryout(f"They are not valid code. {rejected}")
    limits = replace(generous(task), stop_at_hang=criteria.timeouts.stop_at_hang)
    report = await bench.test(limits, cold=True, also=list(candidate.changes))
    if report.timed_out or (report.hung and limits.stop_at_hang):
        return Tryout("They do not come to an end.")
    with_them = replace(criteria, must_pass=None)
    try:
        diagnosis.check_runs(task, candidate, bench.toolchain, report, with_them)
    except InputError as error:
        return Tryout(str(error))
    old = criteria.kept - {COMMAND}
    if broken := sorted(test for test in old & report.failed.keys() if report.failed[test] != NOT_RUN):
        return Tryout(f"They make {broken[0]} fail, which passes without them.")
    if not with_them.judge(report, Evaluation()).failing - old:
        return Tryout("None of them fails on the code as it is.")
    return Tryout(None)


def guided(task: Task, criteria: Criteria) -> Task:
    """`task` with the tests in place: all that fails now counts, bar what `criteria` had set aside."""
    return replace(task, must_pass=None, ignore=(*task.ignore, *sorted(criteria.excused | criteria.flaky)))
