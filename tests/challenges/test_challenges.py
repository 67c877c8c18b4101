"""Every bundled challenge is sound, every trap springs, and the catalogue is true."""

import asyncio
import re
from pathlib import Path

import pytest

from evo.evaluation import judging
from evo.repo import bundled_tasks, find_tasks, import_patch, load_task
from evo.tasks.checking import check
from tests.evaluation.judging import kind as sandbox_kind

HERE = Path(__file__).parent
LANGUAGES = {"python", "typescript", "rust"}
DIFFICULTIES = {"easy", "medium", "hard"}
KINDS = {"bug", "multi-file", "feature", "compile", "trap", "scored"}


def cases(suite):
    python = find_tasks("python")
    return [
        pytest.param(name, marks=() if name in python else pytest.mark.external) for name in find_tasks(suite)
    ]


@pytest.mark.parametrize("name", cases("all"))
def test_a_challenge_fails_as_it_is_and_passes_with_its_known_fix(name):
    assert "hidden" in asyncio.run(check(load_task(name), sandbox=sandbox_kind()))


@pytest.mark.parametrize("name", cases("trap"))
def test_a_tempting_fix_passes_the_visible_tests_and_fails_the_hidden(name):
    task, sandbox = load_task(name), sandbox_kind()

    async def attempt():
        async with judging(task, sandbox=sandbox) as (cascade, snapshot):
            tempting = import_patch(snapshot, HERE / "tempting" / f"{name}.patch")
            return await cascade.evaluate(tempting), await cascade.grade(tempting)

    visible, hidden = asyncio.run(attempt())
    assert visible.passed
    assert not hidden.passed
    assert all("::" in test for test in hidden.failing), "a build error is no refutation"


def test_each_has_a_title_a_language_a_difficulty_and_a_sandbox_kind():
    for task in map(load_task, bundled_tasks()):
        language, difficulty, kind, *rest = task.tags
        assert re.match(r"# .+\n\n\S", task.goal)
        assert (language in LANGUAGES, difficulty in DIFFICULTIES, kind in KINDS) == (True, True, True)
        assert task.name.startswith(language)
        assert (kind == "scored") == bool(task.score)
        assert rest in ([], ["core"])


def test_the_core_suite_is_ten_python_tasks_that_need_no_setup():
    core = [load_task(name) for name in find_tasks("core")]
    assert [(task.tags[0], task.setup) for task in core] == [("python", None)] * 10


def test_no_lock_file_names_a_registry():
    locks = [lock for folder in bundled_tasks().values() for lock in folder.glob("repo/*lock*")]
    assert locks
    assert [lock for lock in locks if "://" in lock.read_text()] == []


def test_the_docs_list_every_challenge_with_its_tags():
    page = (HERE.parents[1] / "docs/challenges.md").read_text()
    rows = re.findall(r"^\| `(([a-z]+)-[a-z-]+)` \| (\w+) \| ([a-z-]+) \| (core)? ?\|", page, re.MULTILINE)
    listed = {name: tuple(filter(None, tags)) for name, *tags in rows}
    assert listed == {name: load_task(name).tags for name in bundled_tasks()}
