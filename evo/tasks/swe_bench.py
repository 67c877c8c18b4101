"""Tasks from SWE-bench's instances, and local clones of their repositories."""

import logging
import shlex
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from evo.core.candidate import Changes
from evo.core.errors import InputError
from evo.core.report import COMMAND, Report
from evo.core.task import TESTS_HIDDEN
from evo.evaluation import Workshop
from evo.evaluation.criteria import selects
from evo.repo import Snapshot, import_patch, scratch_folder
from evo.repo.layout import parent
from evo.tasks.drafts import Draft, write
from evo.tasks.history import History
from evo.tasks.holding_back import units, without
from evo.tasks.instances import Instance, missing, module, read_instances
from evo.tasks.making import (
    Maker,
    Outcome,
    UnfitError,
    outcomes,
    require_working,
    unfit_if_it_fails,
    unmended,
)

log = logging.getLogger(__name__)

_DJANGO = "django/django"
_DJANGO_TEST = "python tests/runtests.py --settings=test_sqlite --parallel 1"


async def import_swe_bench(
    maker: Maker, file: Path, clones: Sequence[Path], *, show_tests: bool = False, only: str = "*"
) -> AsyncIterator[Outcome]:
    """Make a task of each instance whose id fits the glob `only`. `clones` may hold folders of clones."""
    for clone in clones:
        if not clone.is_dir():
            raise InputError(f"--repo: {clone} is not a folder. Name a clone, or a folder of clones.")
    histories = [History(each) for clone in clones for each in (clone, *sorted(clone.glob("[!.]*/")))]
    for number, instance in read_instances(file):
        if isinstance(instance, str):
            yield Outcome(f"line {number}", "passed over", "it is no instance", instance)
        elif fnmatchcase(instance.instance_id, only):
            own = replace(maker, settings={key: instance.fill(text) for key, text in maker.settings.items()})
            yield await own.make(instance.instance_id, partial(_build, own, instance, histories, show_tests))


async def _build(
    maker: Maker, instance: Instance, histories: Sequence[History], show_tests: bool, repo: Path
) -> list[Draft]:
    history = next((each for each in histories if each.holds(instance.base_commit)), None)
    if history is None:
        raise UnfitError("no clone has its commit", f"Add a full clone of {instance.repo} with --repo.")
    return await _Import(maker.copying(history.folder), instance, history, show_tests).build(repo)


@dataclass(frozen=True)
class _Import:
    maker: Maker
    instance: Instance
    history: History
    show_tests: bool

    async def build(self, repo: Path) -> list[Draft]:
        instance = self.instance
        gold, tests = self._check_out(repo)
        # The hidden grade can add files, but not take any away.
        write(repo, {path: text for path, text in tests.items() if self.show_tests or text is None})
        hidden = {path: text for path, text in tests.items() if not (self.show_tests or text is None)}
        settings = self._settings(repo, tests)
        async with self.maker.open(repo, **settings) as shop:
            fix = {path: text for path, text in gold.items() if shop.editable.allows(path)}
            after = await outcomes(shop, {**fix, **hidden}, also=list(hidden))
            before = await outcomes(shop, hidden, also=list(hidden))
            origin = instance.model_dump(include={"instance_id", "repo", "base_commit", "version"})
            draft = Draft(
                goal=instance.problem_statement,
                fix=fix,
                tags=("swe-bench", "tests-shown" if self.show_tests else TESTS_HIDDEN),
                settings={**settings, "ignore": unmended(before, after)},
                origin={**origin, "pass_to_pass_left_out": self._compare(before, after)},
                hidden=hidden,
            )
            return [draft if self.show_tests else await _blind(draft, shop, after)]

    def _check_out(self, repo: Path) -> tuple[Changes, Changes]:
        """Fill `repo` with the base commit. Returns what the patch and the test patch change."""
        with unfit_if_it_fails("git cannot give its files"):
            self.history.export(self.history.tree(self.instance.base_commit), repo)
        with scratch_folder() as scratch, unfit_if_it_fails("a patch does not apply"):
            snapshot = Snapshot(repo, scratch / "snapshot")
            write(scratch, {"patch": self.instance.patch, "test_patch": self.instance.test_patch})
            gold, tests = (import_patch(snapshot, scratch / name).changes for name in ("patch", "test_patch"))
        return gold, tests

    def _settings(self, repo: Path, tests: Changes) -> dict[str, object]:
        """The tests to run are those of the files that the ids name, or else that the test patch changes."""
        there = {str(file.relative_to(repo)) for file in repo.rglob("*.py")}
        changed = {path for path, text in tests.items() if path.endswith(".py") and text is not None}
        named = {
            test.partition("::")[0] for test in (*self.instance.FAIL_TO_PASS, *self.instance.PASS_TO_PASS)
        }
        paths = named & (there | changed) or changed
        # A hidden file is not there for the search, so a command can name only its folder.
        present, folders = paths & there, {parent(path) or "." for path in paths - there}
        if self.instance.repo == _DJANGO and "test" not in self.maker.settings:
            test = f"{_DJANGO_TEST} {shlex.join(sorted(map(module, present | folders)))}"
            return {**self.maker.settings, "test": test, "editable": ("*", "django/test/")}
        test = self.maker.settings.get("test", "pytest {files}")
        return {
            **self.maker.settings,
            "test": test.replace("{files}", shlex.join(sorted(present or folders))),
        }

    def _compare(self, before: Report, after: Report) -> list[str]:
        """Hold the reports against the instance's lists. Returns those of PASS_TO_PASS that fail here."""
        require_working(after)
        wanted = self.instance.FAIL_TO_PASS
        if after.passed <= before.passed:
            raise UnfitError("no test fails before its patch and passes after it")
        if after.passed == {COMMAND}:
            return []
        if absent := missing(wanted, after.passed):
            raise UnfitError("FAIL_TO_PASS does not pass with its patch", ", ".join(absent[:3]))
        if left_out := missing(self.instance.PASS_TO_PASS, after.passed | after.skipped):
            name = self.instance.instance_id
            log.warning("%s: %d of PASS_TO_PASS do not pass here, and do not count.", name, len(left_out))
        return left_out


async def _blind(draft: Draft, shop: Workshop, graded: Report) -> Draft:
    """`draft` for a search that sees only the old tests, less those that the known fix breaks."""
    old = await outcomes(shop, draft.fix)
    if COMMAND in old.failed:
        raise UnfitError("the old tests fail with its patch", "Import it with --show-tests.")
    broken = {*draft.settings["ignore"], *unmended(await outcomes(shop, {}), old)}
    # To ignore an old test that the test patch rewrites would be to ignore it in the grade too.
    rewritten = {each for each in broken if any(selects([each], test) for test in graded.passed)}
    visible = without(shop.snapshot, units(shop.snapshot, rewritten))
    return replace(
        draft,
        settings={**draft.settings, "ignore": sorted(broken - rewritten)},
        visible=visible,
        hidden={**{path: shop.snapshot[path] for path in visible}, **draft.hidden},
    )
