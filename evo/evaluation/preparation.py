"""Getting a task ready to be tested: its `setup` command, run once and cached, and its toolchain."""

import logging
import os
import shutil
from dataclasses import replace
from pathlib import Path

from filelock import AsyncFileLock
from platformdirs import user_cache_path

from evo.core.candidate import digest, printable
from evo.core.errors import InputError
from evo.core.task import Task
from evo.evaluation.bench import Site
from evo.evaluation.toolchain import detect, interpreter, programs
from evo.repo import Snapshot
from evo.repo.scratch import remove
from evo.sandbox import Box, Kind, Profile

log = logging.getLogger(__name__)

SETUP_SECONDS = 1800


async def prepare(task: Task, snapshot: Snapshot, sandbox: Kind, private: Path, scratch: Path) -> Site:
    """Where and how the task's candidates run. Neither they nor `setup` can read the folder `private`."""
    hidden = (private, task.repo, *filter(None, [task.folder]))
    if task.setup:
        source = await _set_up(task, task.setup, snapshot, sandbox, hidden)
        links = _installed(source)
    else:
        source = snapshot.root
        folders = [Path(path).with_name("node_modules") for path in snapshot if path.endswith("package.json")]
        links = {str(folder): task.repo / folder for folder in folders if (task.repo / folder).is_dir()}
        links |= {name: task.repo / name for name in (".venv", "venv") if (task.repo / name).is_dir()}
        for path, target in links.items():
            (source / path).symlink_to(target)
    snapshot.opaque.update(links)
    return Site(source, links, await detect(task, source), sandbox, hidden, scratch)


async def _set_up(
    task: Task, command: str, snapshot: Snapshot, sandbox: Kind, hidden: tuple[Path, ...]
) -> Path:
    """A copy of the snapshot on which `command` has run. It stays where it was made, as a venv must."""
    folder = (
        user_cache_path("evo") / "setup" / digest([snapshot.digest, command, dict(task.env), task.python])
    )
    root, scratch, done = folder / "repo", folder / "scratch", folder / "done"
    folder.parent.mkdir(parents=True, exist_ok=True)
    async with AsyncFileLock(folder.with_suffix(".lock")):
        if not done.exists():
            log.info("Running the task's setup, once: %s", command)
            remove(folder)
            shutil.copytree(snapshot.root, root, symlinks=True)
            scratch.mkdir()
            await _run(task, command, sandbox, Profile(root, scratch, hidden=hidden, network=True))
            remove(scratch)
            done.touch()
    return root


async def _run(task: Task, command: str, sandbox: Kind, profile: Profile) -> None:
    # The task's own interpreter may be one that this very command makes.
    python = await interpreter.survey(replace(task, python=None), profile.root)
    path = programs.search_path(python, task.env.get("PATH"))
    programs.require("setup", command, path, profile.root)
    env = {**programs.homes(), **task.env, "PATH": path, "EVO_PYTHON": str(python.executable)}
    folders = [interpreter.INSIDE, *python.folders, *programs.folders(path, [command], env)]
    box = Box(sandbox, replace(profile, readable=programs.fit_to_read(folders, task.repo), env=env))
    try:
        finished = await box.run(["sh", "-c", command], timeout=SETUP_SECONDS)
    finally:
        await box.close()
    if finished.status:
        how = f"passed its limit of {finished.exceeded}" if finished.exceeded else "failed"
        raise InputError(
            f"The setup command `{command}` {how}. It can write only inside the repository.\n"
            f"{printable(finished.output[-1500:]).strip()}"
        )


def _installed(root: Path) -> dict[str, Path]:
    """The folders of dependencies beneath `root`: too large to copy, and never written by a test."""
    found: dict[str, Path] = {}
    for name, folders, files in os.walk(root):
        folder = Path(name)
        if folder.name == "node_modules" or "pyvenv.cfg" in files:
            found[str(folder.relative_to(root))] = folder
            folders.clear()
    return found
