"""Suites: the tasks that one name stands for."""

import logging
from pathlib import Path

from evo.core.errors import InputError, did_you_mean
from evo.core.paths import expanded
from evo.repo.tasks import bundled_tasks, load_task

log = logging.getLogger(__name__)


def find_tasks(name: str) -> list[str]:
    """The tasks of a suite, in the order of their names, each as `task=` takes it.

    `name` is `all`, a bundled challenge, a tag of bundled challenges, a task folder or a folder of those.
    """
    tags = {challenge: load_task(str(path)).tags for challenge, path in bundled_tasks().items()}
    folder = expanded(name)
    if bundled := [challenge for challenge in tags if name in ("all", challenge, *tags[challenge])]:
        if folder.is_dir():
            log.warning("'%s' stands for bundled challenges. For the folder here, write ./%s", name, name)
        return bundled
    if not name.strip() or not folder.is_dir():
        hint = did_you_mean(name, {"all", *tags, *(tag for each in tags.values() for tag in each)})
        raise InputError(f"'{name}' is not a folder, a bundled challenge or a tag of one. {hint}")
    try:
        return [str(task) for task in _tasks_in(folder.resolve())]
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None


def _tasks_in(folder: Path) -> list[Path]:
    if _is_task(folder):
        return [folder]
    if tasks := [each for each in sorted(folder.iterdir()) if each.name[0] != "." and _is_task(each)]:
        return tasks
    raise InputError(f"{folder} is no task folder, and holds none. A task folder has TASK.md and repo/.")


def _is_task(folder: Path) -> bool:
    """One that is only broken counts too: it should be reported, and not left out."""
    names = {each.name.lower() for each in folder.iterdir()} if folder.is_dir() else set()
    return bool(names & {"task.md", "task.yaml", "task.yml", "solution.patch"}) or names >= {"repo", "hidden"}
