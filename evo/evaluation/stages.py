"""The stages of the cascade, from the cheapest to the dearest."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Protocol

from annotated_types import Gt

from evo import edits
from evo.core.candidate import Candidate
from evo.core.errors import InputError
from evo.core.evaluation import Evaluation
from evo.core.report import Failure, Finding, Line, Report
from evo.core.task import Task
from evo.evaluation.bench import Bench, Timeouts
from evo.evaluation.criteria import Criteria
from evo.evaluation.inline import changed_inline_test
from evo.evaluation.lint import NOWHERE, added, lint
from evo.evaluation.runners import NOT_RUN
from evo.evaluation.runners.scrub import Scrubber
from evo.evaluation.shortcut import Kind, Shortcut

_UNCHANGED = Failure("The code does not meet the goal yet. No visible test shows that, so go by its words.")


@dataclass(frozen=True)
class Trial:
    """A candidate, checked out on a bench. Run commands with ``await trial.bench.box.run(...)``."""

    candidate: Candidate
    bench: Bench
    task: Task
    criteria: Criteria
    shortcut: Shortcut | None = None
    """Present when the tests may take one."""


class Stage(Protocol):
    """One stage of the cascade."""

    async def check(self, trial: Trial, so_far: Evaluation) -> Evaluation:
        """`so_far` with this stage's part added. Setting `rejected` ends the cascade."""


def _reject(so_far: Evaluation, name: str, failure: Failure) -> Evaluation:
    """A rejection that reads as a failure too, so that a repair can aim at it."""
    return replace(so_far, rejected=failure.message, failing=frozenset([name]), failures={name: failure})


def reject_for(so_far: Evaluation, name: str, findings: Sequence[Finding]) -> Evaluation:
    """`so_far`, rejected for the first few of `findings`, which fail under `name`."""
    message = "\n".join(f"{each.line.path}:{each.line.number}: {each.message}" for each in findings[:5])
    return _reject(
        so_far, name, Failure(message, tuple(each.line for each in findings[:5] if each.line.path))
    )


class Syntax:
    """Rejects a patch that leaves a file unparsable which was not so before. It starts no process."""

    async def check(self, trial: Trial, so_far: Evaluation) -> Evaluation:
        base = trial.candidate.base
        for path, text in trial.candidate.changes.items():
            error = None if text is None else edits.syntax_error(path, text)
            if error and not (path in base and edits.syntax_error(path, base[path])):
                return reject_for(so_far, "(syntax)", [error])
        return so_far


@dataclass
class Lint:
    """Notes the findings that the patch adds, and rejects it for a fatal one."""

    timeout: Annotated[float, Gt(0)] = 300
    _original: dict[tuple[str, ...], tuple[Finding, ...]] = field(default_factory=dict, init=False)

    async def check(self, trial: Trial, so_far: Evaluation) -> Evaluation:
        if not trial.candidate.changes:
            return so_far
        try:
            findings = await self._lint(trial)
        except InputError:  # Unless it fails on the unpatched code too, that is the patch's doing.
            findings = (Finding(NOWHERE, "With this patch the linter cannot run.", fatal=True),)
        new = added(await self._findings_before(trial), findings) if findings else ()
        if trial.task.lint:  # It may have fixed or formatted the code.
            trial.bench.checkout(trial.candidate.changes)
        so_far = replace(so_far, findings=new)
        fatal = [finding for finding in new if finding.fatal]
        return reject_for(so_far, "(lint)", fatal) if fatal else so_far

    async def _findings_before(self, trial: Trial) -> tuple[Finding, ...]:
        # The task's own command looks at the whole repository.
        key = () if trial.task.lint else tuple(trial.candidate.changes)
        if key not in self._original:
            trial.bench.checkout({})
            self._original[key] = await self._lint(trial)
            trial.bench.checkout(trial.candidate.changes)
        return self._original[key]

    async def _lint(self, trial: Trial) -> tuple[Finding, ...]:
        bench = trial.bench
        return await lint(bench.box, bench.toolchain, tuple(trial.candidate.changes), timeout=self.timeout)


@dataclass(frozen=True)
class Tests:
    """Runs the tests, and gives credit for each. docs/runners.md describes each kind of `shortcut`."""

    __test__ = False

    shortcut: Kind = "covering"

    async def check(self, trial: Trial, so_far: Evaluation) -> Evaluation:
        criteria, usual = trial.criteria, trial.criteria.timeouts
        if path := changed_inline_test(trial.candidate, criteria.kept | criteria.targets):
            message = f"The tests inside {path} may not be changed. Put them back as they were."
            return _reject(so_far, "(tests)", Failure(message, (Line(path, 1),)))
        shortcut = trial.shortcut
        if shortcut and (report := await shortcut.take(trial.bench, trial.candidate, usual)):
            so_far = replace(so_far, provisional=True, at_best=shortcut.failing_only)
        else:
            report = await _in_full(trial, usual)
        if usual.patient and _may_be_slow(report, criteria):
            so_far = replace(so_far, provisional=False, at_best=False)
            report = await _in_full(trial, replace(usual, run=3 * usual.run, test=5 * usual.test))
        verdict = criteria.judge(report, so_far)
        if criteria.blind and verdict.passed and not trial.candidate.changes:
            return _reject(replace(verdict, fitness=0.0), "(goal)", _UNCHANGED)
        return verdict


async def _in_full(trial: Trial, timeouts: Timeouts) -> Report:
    """Like the shortcut and the hidden grade, it sees the candidate alone, whatever earlier stages wrote."""
    trial.bench.checkout(trial.candidate.changes)
    return await trial.bench.test(timeouts, cold=trial.criteria.cold)


def _may_be_slow(report: Report, criteria: Criteria) -> bool:
    """Whether all went well until the time ran out, in a test that was never seen to run to its end."""
    failed = {test for test, why in report.failed.items() if why != NOT_RUN and criteria.counts(test)}
    return (report.timed_out or report.hung) and len(failed) <= 1 and failed.isdisjoint(criteria.kept)


@dataclass(frozen=True)
class Score:
    """Once the tests pass, runs the task's `score` command. The task's own `timeout` overrides this one."""

    timeout: Annotated[float, Gt(0)] = 300

    async def check(self, trial: Trial, so_far: Evaluation) -> Evaluation:
        if not trial.task.score or not so_far.passed:
            return so_far
        trial.bench.checkout(trial.candidate.changes)  # The code under test may have rewritten the scorer.
        box = trial.bench.box
        finished = await box.run(["sh", "-c", trial.task.score], timeout=trial.task.timeout or self.timeout)
        numbers = _numbers(finished.stdout)
        if finished.status == 0 and "score" in numbers:
            return replace(so_far, score=numbers.pop("score"), measures=numbers)
        if finished.exceeded:
            message = f"The score command passed its limit of {finished.exceeded}."
        else:
            what = "failed" if finished.status else 'must print exactly one JSON object with a finite "score"'
            message = f"The score command {what}.\n{finished.output[-1000:]}"
        return _reject(so_far, "(score)", Scrubber(box.profile).failure(message))


def _numbers(output: str) -> dict[str, float]:
    """The finite numbers of the JSON object with a score. Of two, one may be the candidate's own."""
    start = output.rfind("\n{", 0, output.find('"score"')) + 1
    try:
        printed, end = json.JSONDecoder(parse_int=float).raw_decode(output, start)
    except (ValueError, RecursionError):
        return {}
    items = printed.items() if isinstance(printed, dict) and '"score"' not in output[end:] else ()
    return {name: value for name, value in items if isinstance(value, float) and math.isfinite(value)}
