"""Getting a task ready to be tested: its `setup` command, run once and cached, and its toolchain."""

import logging
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from filelock import AsyncFileLock
from platformdirs import user_cache_path

from evo.core.candidate import digest, printable
from evo.core.errors import InputError, MachineryError
from evo.core.task import Task
from evo.evaluation.bench import Site
from evo.evaluation.toolchain import detect, detect_through, for_setup
from evo.evaluation.toolchain.privacy import permitted
from evo.repo import Snapshot
from evo.repo.bundled import bundled
from evo.sandbox import Box, Kind, Profile, discard

log = logging.getLogger(__name__)

SETUP_SECONDS = 1800


async def prepare(
    task: Task, snapshot: Snapshot, sandbox: Kind, private: Path, scratch: Path, also: Sequence[Path] = ()
) -> Site:
    """Where and how the task's candidates run. Neither they nor `setup` can read `private`, or `also`."""
    # The challenges, with their answers, may lie among the packages that the tests import.
    challenges = bundled("benchmarks/challenges")
    hidden = (private, *also, *task.trees, challenges, *filter(None, [task.folder]))
    if task.through:
        toolchain = await detect_through(task, snapshot.root, sandbox)
        return Site(task, snapshot, snapshot.root, {}, toolchain, sandbox, hidden, scratch)
    if task.setup:
        source = await _set_up(task, task.setup, snapshot, sandbox, hidden)
        links = _installed(source)
    else:
        source, links = snapshot.root, _link_installed(task.repo, snapshot)
    snapshot.opaque.update(links)
    return Site(task, snapshot, source, links, await detect(task, source, sandbox), sandbox, hidden, scratch)


async def _set_up(
    task: Task, command: str, snapshot: Snapshot, sandbox: Kind, hidden: tuple[Path, ...]
) -> Path:
    """A copy of the snapshot on which `command` has run. It stays where it was made, as a venv must."""
    key = digest([snapshot.digest, command, dict(task.env), task.python, sys.base_prefix, sys.version])
    folder = user_cache_path("evo") / "setup" / key
    root, scratch, done = folder / "repo", folder / "scratch", folder / "done"
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        async with AsyncFileLock(folder.with_suffix(".lock")):
            if not done.exists():
                log.info("Running the task's setup, once: %s", command)
                discard(folder)
                shutil.copytree(snapshot.root, root, symlinks=True)
                try:
                    readable, env = await for_setup(task, root, sandbox)
                    profile = Profile(root, scratch, readable, hidden, env, network=True)
                    await _run(command, Box(sandbox, profile))
                    done.touch()
                finally:
                    discard(scratch if done.exists() else folder)
    except OSError as error:
        raise MachineryError(
            f"Cannot keep the task's setup in {folder}: {error.strerror}. "
            "Name another place with XDG_CACHE_HOME."
        ) from error
    return root


async def _run(command: str, box: Box) -> None:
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


def _link_installed(repo: Path, snapshot: Snapshot) -> dict[str, Path]:
    """Link the folders of dependencies in the user's own tree into the snapshot, which leaves them out."""
    manifests = (path for path in map(Path, snapshot) if path.name == "package.json")
    names = [".venv", "venv", *(str(path.with_name("node_modules")) for path in manifests)]
    found = {name: repo / name for name in names if (repo / name).is_dir()}
    # A link that came with the repository could lead anywhere.
    links = {name: path for name, path in found.items() if path.resolve() == path or permitted([path])}
    for name, target in links.items():
        discard(snapshot.root / name)  # The user's may be a link itself.
        (snapshot.root / name).symlink_to(target)
    return links


def _installed(root: Path) -> dict[str, Path]:
    """The folders of dependencies beneath `root`: too large to copy, and never written by a test."""
    found: dict[str, Path] = {}
    for name, folders, files in os.walk(root):
        folder = Path(name)
        if folder.name == "node_modules" or "pyvenv.cfg" in files:
            found[str(folder.relative_to(root))] = folder
            folders.clear()
    return found
