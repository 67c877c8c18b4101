"""Tasks from a git history: a commit's tests, on the code as it was before that commit."""

import logging
import os
import re
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path

from evo.core.candidate import decode
from evo.core.task import DEFAULT_GOAL
from evo.repo.editable import is_test
from evo.tasks.drafts import Draft
from evo.tasks.history import History
from evo.tasks.holding_back import hold_back
from evo.tasks.making import (
    CANNOT_RUN,
    Maker,
    Outcome,
    UnfitError,
    label,
    outcomes,
    require_working,
    unfit_if_it_fails,
    unmended,
)

log = logging.getLogger(__name__)

MAX_LINES = 200
PATIENCE = 10
"""Mining ends once the tests of so many commits in a row cannot run. Older ones will fare no better."""

_UNREADABLE = "git cannot give its files"
_PROSE = re.compile(r"^docs?/|(^|/)[A-Z]+$|\.(md|rst|txt)$")
_TRAILER = re.compile(
    r"^([\w-]+-by|change-id): .*\n?|^\(cherry picked from .*\n?", re.MULTILINE | re.IGNORECASE
)


async def mine(
    maker: Maker, repo: Path, count: int, *, since: str | None = None, max_lines: int = MAX_LINES
) -> AsyncIterator[Outcome]:
    """Try commits, the newest first, until `count` of them are tasks. Those made earlier count too."""
    maker, history = maker.copying(repo), History(repo.resolve())
    commits = {f"{label(history.folder)}-{commit[:10]}": commit for commit in history.commits(since)}
    for name in filter(maker.has, list(commits)):
        del commits[name]
        count -= 1
        yield Outcome(name, "kept")
    failures = 0
    for name, commit in commits.items():
        if count <= 0:
            return
        yield (outcome := await maker.make(name, partial(_build, maker, history, commit, max_lines)))
        count -= outcome.state == "made"
        failures = 0 if outcome.state == "made" else failures + (outcome.reason == CANNOT_RUN)
        if failures == PATIENCE:
            log.warning("The tests of %d commits in a row cannot run, so older ones are not tried.", PATIENCE)
            return


async def _build(maker: Maker, history: History, commit: str, max_lines: int, repo: Path) -> list[Draft]:
    with unfit_if_it_fails(_UNREADABLE):
        changed = history.changed(commit)
    tests, code = _split(changed, max_lines)
    with unfit_if_it_fails(_UNREADABLE):
        old, new = history.tree(f"{commit}^"), history.tree(commit)
        start = {path: entry for path, entry in old.items() if path not in tests}
        history.export(start | {path: new[path] for path in tests if path in new}, repo)
        texts = {path: decode(data) for path, data in history.read({p: new[p] for p in code if p in new})}
    _link_dependencies(history.folder, repo)

    async with maker.open(repo) as shop:
        fix = {path: texts.get(path) for path in code if shop.editable.allows(path)}
        if not fix:
            raise UnfitError("it changes no code")
        require_working(after := await outcomes(shop, fix))
        before = await outcomes(shop, {})
        if not (before.failed or before.unbuilt) or after.passed <= before.passed:
            raise UnfitError("no test fails before it and passes after it")
        day, message = history.describe(commit)
        draft = Draft(
            goal=_TRAILER.sub("", message).strip() or DEFAULT_GOAL,
            fix=fix,
            tags=("mined",),
            settings={**maker.settings, "ignore": unmended(before, after)},
            origin={"commit": commit, "date": day},
        )
        return hold_back(draft, shop.snapshot, after.passed - before.passed, after.passed & before.passed)


def _split(changed: dict[str, int], max_lines: int) -> tuple[list[str], list[str]]:
    """A commit's tests, and its code. Its changelog and other prose are neither, and stay as they were."""
    tests = [path for path in changed if is_test(path) or Path(path).name == "conftest.py"]
    code = [path for path in changed if path not in tests and not _PROSE.search(path)]
    if not tests:
        raise UnfitError("it changes no test")
    if not code:
        raise UnfitError("it changes no code")
    if sum(changed[path] for path in code) > max_lines:
        raise UnfitError(f"it changes more than {max_lines} lines of code")
    return tests, code


def _link_dependencies(clone: Path, repo: Path) -> None:
    """A history holds no installed packages, so the task borrows those of the working tree."""
    for name in (".venv", "venv", "node_modules"):
        if (clone / name).is_dir() and not os.path.lexists(repo / name):
            (repo / name).symlink_to(clone / name)
