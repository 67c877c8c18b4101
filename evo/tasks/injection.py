"""Tasks from any tested repository, by putting faults into it that its tests find."""

import shutil
import time
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

from evo import edits
from evo.core.candidate import Candidate
from evo.core.errors import InputError
from evo.core.report import Line, Report
from evo.evaluation import Workshop
from evo.evaluation.bench import Timeouts
from evo.evaluation.inline import changed_inline_test
from evo.mutations import Mutation
from evo.tasks.drafts import Draft, write
from evo.tasks.faults import faults
from evo.tasks.holding_back import hold_back
from evo.tasks.making import Maker, Outcome, UnfitError, label, outcomes, require_working, unmended

PATIENCE = 100
"""Injection ends once so many faults in a row are of no use."""

_GOAL = """\
# Make the failing tests of {name} pass

They passed until the code was changed by mistake. The tests are right: mend the code.
"""


async def inject(
    maker: Maker, repo: Path, count: int, *, faults_each: int = 1, seed: int = 0
) -> AsyncIterator[Outcome]:
    """Make `count` tasks. The tests find each of a task's faults also when it is the only one."""
    if not (repo := repo.resolve()).is_dir():
        raise InputError(f"{repo} is not a folder. Name the folder of a repository with tests.")
    maker = maker.copying(repo)
    async with maker.open(repo) as shop:
        sound, chosen, misses = await _Sound.of(shop), list[Mutation](), 0
        for fault in sound.faults(Random(seed)):
            if any(_touch(fault, other) for other in chosen):
                continue
            try:
                await sound.broken_by([fault])
            except UnfitError as error:
                yield Outcome(f"{fault.path}:{fault.start}", "passed over", error.reason)
                if (misses := misses + 1) == PATIENCE:
                    return
                continue
            chosen.append(fault)
            if len(chosen) == faults_each:
                name = f"{label(repo)}-{sound.with_faults(chosen).id[:10]}"
                yield (outcome := await maker.make(name, partial(_build, maker, sound, chosen, seed)))
                chosen, misses = [], misses + 1 if outcome.reason else 0
                if not (count := count - (not outcome.reason)) or misses == PATIENCE:
                    return


@dataclass(frozen=True)
class _Sound:
    """The repository with no fault in it, and what its tests do."""

    shop: Workshop
    report: Report
    traced: Report
    limits: Timeouts

    @classmethod
    async def of(cls, shop: Workshop) -> "_Sound":
        began = time.monotonic()
        report = await outcomes(shop, {})
        limits = Timeouts(10 + 5 * (time.monotonic() - began), max(2, 10 * report.slowest), stop_at_hang=True)
        try:
            require_working(report)
        except UnfitError as error:
            raise InputError(
                f"The tests of {shop.task.name} do not pass with `{shop.toolchain.test}`. {error}\n"
                "Name a command that works with --test, or what it needs with --python or --setup."
            ) from None
        return cls(shop, report, await outcomes(shop, {}, limits.traced, trace=True), limits)

    def faults(self, rng: Random) -> list[Mutation]:
        """Those on lines that a test runs, if that is known. In this order each kind is equally likely."""
        run = {line for test in self.traced.passed for line in self.traced.coverage.get(test, ())}
        paths = {line.path for line in run}
        found = [
            fault
            for path in self.shop.editable.paths
            if path in paths or not run
            for fault in faults(path, self.shop.snapshot[path])
            if Line(path, fault.start) in run or not run
        ]
        kinds = Counter(fault.template for fault in found)
        return sorted(found, key=lambda fault: rng.expovariate(1 / kinds[fault.template]))

    def with_faults(self, chosen: Sequence[Mutation]) -> Candidate:
        candidate = Candidate(self.shop.snapshot)
        for fault in sorted(chosen, key=lambda fault: -fault.start):
            candidate = candidate.changed({fault.path: fault.applied(candidate[fault.path])})
        return candidate

    async def broken_by(self, chosen: Sequence[Mutation]) -> Report:
        """The tests' report on these faults. Raises `UnfitError` unless they plainly fail a steady test."""
        candidate = self.with_faults(chosen)
        if changed_inline_test(candidate, self.report.passed):
            raise UnfitError("it is in a test")
        if any(edits.syntax_error(path, candidate[path]) for path in candidate.changes):
            raise UnfitError("it does not build")
        report = await outcomes(self.shop, candidate.changes, self.limits)
        if report.hung or report.timed_out:
            raise UnfitError("it makes a test hang")
        if report.unbuilt.keys() - self.report.unbuilt.keys():
            raise UnfitError("it does not build")
        if not report.failed.keys() & self.report.passed & self.traced.passed:
            raise UnfitError("no test finds it")
        return report


def _touch(one: Mutation, other: Mutation) -> bool:
    return one.path == other.path and one.start <= other.end and other.start <= one.end


async def _build(
    maker: Maker, sound: _Sound, chosen: Sequence[Mutation], seed: int, repo: Path
) -> list[Draft]:
    snapshot, task = sound.shop.snapshot, sound.shop.task
    report, changes = await sound.broken_by(chosen), sound.with_faults(chosen).changes
    shutil.copytree(snapshot.root, repo, symlinks=True, dirs_exist_ok=True, copy_function=shutil.copy)
    write(repo, changes)
    draft = Draft(
        goal=_GOAL.format(name=label(task.repo)),
        fix={path: snapshot[path] for path in changes},
        tags=("injected",),
        settings={**maker.settings, "ignore": unmended(report, sound.report)},
        origin={"seed": seed, "faults": [each.template for each in chosen]},
    )
    right = sound.report.passed
    return hold_back(draft, snapshot, right - report.passed, right & report.passed)
