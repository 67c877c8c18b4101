"""The stages of the cascade, from the cheapest to the dearest."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Protocol

from annotated_types import Gt

from evo import edits
from evo.core.candidate import Candidate
from evo.core.evaluation import Evaluation
from evo.core.report import Failure, Finding
from evo.core.task import Task
from evo.evaluation.bench import Bench
from evo.evaluation.criteria import Criteria
from evo.evaluation.lint import lint
from evo.evaluation.runners.scrub import Scrubber


@dataclass(frozen=True)
class Trial:
    """A candidate, checked out on a bench. Run commands with ``await trial.bench.box.run(...)``."""

    candidate: Candidate
    bench: Bench
    task: Task
    criteria: Criteria


class Stage(Protocol):
    """One stage of the cascade."""

    async def check(self, trial: Trial, so_far: Evaluation) -> Evaluation:
        """`so_far` with this stage's part added. Setting `rejected` ends the cascade."""


def _reject(so_far: Evaluation, name: str, failure: Failure) -> Evaluation:
    """A rejection that reads as a failure too, so that a repair can aim at it."""
    return replace(so_far, rejected=failure.message, failing=frozenset([name]), failures={name: failure})


def _reject_for(so_far: Evaluation, name: str, findings: Sequence[Finding]) -> Evaluation:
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
                return _reject_for(so_far, "(syntax)", [error])
        return so_far


@dataclass
class Lint:
    """Notes the findings that the patch adds, and rejects it for a fatal one."""

    timeout: Annotated[float, Gt(0)] = 300
    _original: dict[tuple[str, ...], Counter[tuple[str, str]]] = field(default_factory=dict, init=False)

    async def check(self, trial: Trial, so_far: Evaluation) -> Evaluation:
        paths = tuple(trial.candidate.changes)
        if not paths or not (findings := await self._lint(trial.bench, paths)):
            return so_far
        old = (await self._findings_before(trial, paths)).copy()
        new = []
        for finding in findings:
            old[finding.line.path, finding.message] -= 1
            if old[finding.line.path, finding.message] < 0:
                new.append(finding)
        so_far = replace(so_far, findings=tuple(new))
        fatal = [finding for finding in new if finding.fatal]
        return _reject_for(so_far, "(lint)", fatal) if fatal else so_far

    async def _findings_before(self, trial: Trial, paths: tuple[str, ...]) -> Counter[tuple[str, str]]:
        key = () if trial.task.lint else paths  # The task's own command looks at the whole repository.
        if key not in self._original:
            trial.bench.checkout({})
            findings = await self._lint(trial.bench, paths)
            self._original[key] = Counter((each.line.path, each.message) for each in findings)
            trial.bench.checkout(trial.candidate.changes)
        return self._original[key]

    async def _lint(self, bench: Bench, paths: Sequence[str]) -> tuple[Finding, ...]:
        return await lint(bench.box, bench.toolchain, paths, timeout=self.timeout)


class Tests:
    """Runs the tests, and gives credit for each."""

    __test__ = False

    async def check(self, trial: Trial, so_far: Evaluation) -> Evaluation:
        criteria = trial.criteria
        return criteria.judge(await trial.bench.test(criteria.timeouts, cold=criteria.cold), so_far)


@dataclass(frozen=True)
class Score:
    """Once the tests pass, runs the task's `score` command. The task's own `timeout` overrides this one."""

    timeout: Annotated[float, Gt(0)] = 300

    async def check(self, trial: Trial, so_far: Evaluation) -> Evaluation:
        if not trial.task.score or not so_far.passed:
            return so_far
        box = trial.bench.box
        finished = await box.run(["sh", "-c", trial.task.score], timeout=trial.task.timeout or self.timeout)
        numbers = _numbers(finished.stdout)
        if finished.status == 0 and "score" in numbers:
            return replace(so_far, score=numbers.pop("score"), measures=numbers)
        if finished.exceeded:
            return _reject(
                so_far, "(score)", Failure(f"The score command passed its limit of {finished.exceeded}.")
            )
        what = "failed" if finished.status else 'printed no JSON object with a finite "score"'
        failure = Scrubber(box.profile).failure(
            f"The score command {what}.\n{finished.output[-1000:]}".strip()
        )
        return _reject(so_far, "(score)", failure)


def _numbers(output: str) -> dict[str, float]:
    """The finite numbers of the JSON object that ends `output`."""
    try:
        printed = json.loads(output[output.rfind("\n{") + 1 :], parse_int=float)
    except (ValueError, RecursionError):
        return {}
    items = printed.items() if isinstance(printed, dict) else ()
    return {name: value for name, value in items if isinstance(value, float) and math.isfinite(value)}
