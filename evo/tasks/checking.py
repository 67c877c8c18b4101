"""The proof that a task is sound: it fails as it stands, and passes with its known fix."""

from evo.core.candidate import Candidate
from evo.core.errors import InputError
from evo.core.evaluation import Evaluation
from evo.core.task import Task
from evo.evaluation import Cascade, judging
from evo.evaluation.criteria import EVERYTHING
from evo.repo import Snapshot, import_patch
from evo.sandbox import Kind

GUARDS_ONLY = "guards-only"
"""The tag of a task whose hidden tests all pass at the start, and only catch a fix that breaks something."""


async def check(task: Task, *, sandbox: Kind | None = None, workers: int = 1) -> str:
    """What the task's solution.patch achieves, in words. Raises `InputError` if the task is not sound."""
    files = task.folder.iterdir() if task.folder else ()
    patch = next((file for file in files if file.name.lower() == "solution.patch"), None)
    if patch is None:
        raise InputError("It has no solution.patch, so nothing shows that it can be solved. Add one.")
    async with judging(task, sandbox=sandbox, workers=workers) as (cascade, snapshot):
        try:
            fix = import_patch(snapshot, patch)
        except InputError as error:
            raise InputError(str(error).removeprefix("start: ")) from None
        if closed := [path for path in fix.changes if not cascade.editable.allows(path)]:
            raise InputError(f"solution.patch changes {closed[0]}, which no patch may. See `editable`.")
        before = await cascade.evaluate(Candidate(snapshot))
        after = await cascade.evaluate(fix, fresh=True)
        facts = _visible(before, after)
        if task.hidden:
            facts.append(await _hidden(cascade, snapshot, fix, before))
        if flaky := cascade.criteria.flaky:
            facts.append(f"{len(flaky)} flaky set aside")
        return "; ".join(facts)


def _visible(before: Evaluation, after: Evaluation) -> list[str]:
    if before.rejected and before.stage != "tests":
        raise InputError(f"The start does not get through the {before.stage} stage. {before.rejected}")
    if not after.passed:
        raise InputError(f"It fails with solution.patch. {after.rejected or _first_failure(after)}")
    if after.merit <= before.merit:
        raise InputError(f"solution.patch scores {after.score}, and no patch scores {before.score}.")
    facts = [f"tests {before.tests_passed} -> {after.tests_passed} of {after.tests_total}"]
    if after.score is not None:
        facts.append(f"score {'none' if before.score is None else f'{before.score:g}'} -> {after.score:g}")
    return facts


async def _hidden(cascade: Cascade, snapshot: Snapshot, fix: Candidate, before: Evaluation) -> str:
    task = cascade.task
    # The fix has been built from nothing already, so the grades can make use of a bench's builds.
    if not (grade := await cascade.grade(fix, fresh=False)).passed:
        raise InputError(f"The hidden grade fails with solution.patch: {', '.join(grade.failing[:5])}")
    unreported = cascade.criteria.awaited & {EVERYTHING, *task.hidden}
    if unreported or task.score or GUARDS_ONLY in task.tags:
        return "hidden tests pass"
    failing = (await cascade.grade(Candidate(snapshot), fresh=False)).failing
    # The grade runs the visible tests too, and their failure proves nothing about the hidden ones.
    if own := set(failing) - before.failing:
        return f"hidden failures {len(own)} -> 0"
    raise InputError(
        "No hidden test fails before the fix, so they cannot tell a fix that only suits the visible ones. "
        f"Add one that does, or the tag {GUARDS_ONLY}."
    )


def _first_failure(evaluation: Evaluation) -> str:
    return next((f"{test}: {why.message}" for test, why in evaluation.failures.items()), "No test counts.")
