"""Changing a team's repositories and keys, and resting it."""

import os
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from evo.branches.repository import Repository
from evo.core.errors import EvoError, InputError
from evo.experiment.overrides import from_command_line
from evo.journal import is_locked
from evo.serve.service.launcher import Launcher
from evo.serve.teams.office import Office
from evo.serve.teams.service import WORK

_OF_THE_JOB = ("goal", "plan", "start", "out", "strategy.name")
_SECONDS_TO_STOP = 60


def add(office: Office, words: Sequence[str]) -> None:
    """Give a team repositories and keys. One that has no repository gets that of the working folder."""
    orders = office.orders
    folders = [each for each in words if "=" not in each or _is_folder(each)]
    keys = {_name(each): each for each in (*orders.keys, *words) if each not in folders}
    for name, key in keys.items():
        if name == "strategy" or any(f"{name}.".startswith(f"{each}.") for each in _OF_THE_JOB):
            raise InputError(f"Leave out {name}: a team sets it for each job.")
        from_command_line(key)
    here = [] if folders or (orders.repos and words) else ["."]
    repos = tuple(dict.fromkeys([*orders.repos, *map(repository, [*folders, *here])]))
    check(office, repos, list(keys.values()))
    office.order(repos=repos, keys=tuple(keys.values()))


def remove(office: Office, words: Sequence[str]) -> None:
    """Take repositories and keys from a team. The jobs that it has been given stay."""
    repos, keys = list(office.orders.repos), {_name(each): each for each in office.orders.keys}
    for word in words:
        if (path := str(Path(word).resolve())) in repos:
            repos.remove(path)
        elif keys.pop(_name(word), None) is None:
            raise InputError(f"The team has no {word}. It has: {', '.join([*repos, *keys]) or 'nothing'}.")
    office.order(repos=tuple(repos), keys=tuple(keys.values()))


def check(office: Office, repos: Sequence[str], keys: Sequence[str]) -> None:
    """Raise what would keep a job from starting in one of `repos`. Each has its own evo.yaml and .env."""
    with closing(Launcher()) as launcher:
        for repo in repos:
            if not _is_folder(repo):
                raise InputError(f"{repo} is gone. Type: evo team remove {office.name} {repo}")
            try:
                launcher.launch(f"{WORK}:check", Path(repo), team=office.name, keys=keys)
            except EvoError as error:
                raise type(error)(f"In {repo}: {error}") from None


def rest(office: Office) -> None:
    """Have the team start no job, and return once its runs have stopped."""
    office.order(at_work=False)
    deadline = time.monotonic() + _SECONDS_TO_STOP
    while any(is_locked(each.lock) for each in office.jobs):
        if time.monotonic() > deadline:
            raise EvoError(f"A job has yet to stop. Look again with: evo team status {office.name}")
        time.sleep(0.1)


def repository(folder: str) -> str:
    """The top of the repository that `folder` is in."""
    if not _is_folder(folder):
        raise InputError(f"{folder} is neither a folder nor of the form KEY=VALUE.")
    return str(Repository.around(Path(folder).resolve()).top)


def _is_folder(word: str) -> bool:
    return os.path.isdir(word)  # noqa: PTH112  Path's own raises on a name that is too long.


def _name(key: str) -> str:
    return key.partition("=")[0].lstrip("+~")
