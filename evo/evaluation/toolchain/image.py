"""Finds out what lies on the far side of a task's `through` command."""

import os
import shlex
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from evo.core.candidate import printable
from evo.core.errors import InputError
from evo.core.paths import expanded
from evo.core.task import Task
from evo.evaluation.toolchain.interpreter import INSIDE
from evo.sandbox import BoxThrough, Kind, Profile, SandboxError, Through

PULL_SECONDS = 1800
"""The first call may have to download an image."""

_EXAMPLE = "docker run --rm --network none -v {repo}:/testbed -v {scratch}:{scratch} -w /testbed IMAGE"
_MARK = "evo-was-here"
_SURVEY = f"""
test -e {_MARK} || {{ echo "It starts in $(pwd), where {{repo}} is not mounted." >&2; exit 1; }}
python=$(command -v "${{1:-python}}" || command -v "${{1:-python3}}")
fit=$("$python" -c '
import sys
if sys.version_info >= (3, 8):
    import pytest
    print(int(pytest.__version__.split(".")[0]) >= 7 or "")' 2>/dev/null)
printf '\\0%s' "$(pwd -P)" "$PATH" "$PYTHONPATH" "$python" "$fit" ""
"""


@dataclass(frozen=True)
class Image:
    """The far side, with the task's `env` laid over its own."""

    through: Through
    path: str
    imports: tuple[str, ...]
    """Its PYTHONPATH, relative where that lies in the repository."""
    python: str
    """Empty if it has none."""
    can_report: bool
    """Whether its Python and its pytest are new enough for evo's plug-in."""


def require_consent(task: Task, asked: str | None) -> None:
    """Raise `InputError` if `task` runs a command on the host, unless the user `asked` for no sandbox."""
    if task.through and asked != "none":
        raise InputError(
            f"{task.name} runs its tests through a command on this machine, outside the sandbox and with "
            f"your own rights:\n  {task.through!r}\n"
            "If you trust the task, allow that with sandbox=none (evo grade, evo tasks: --sandbox none)."
        )


async def survey(task: Task, sandbox: Kind) -> Image:
    """Call the command once, on an empty repository. Raises `InputError` if it does not do what it must."""
    if task.setup:
        raise InputError("`setup` cannot go with `through`. Install what the tests need in the image.")
    through = Through(_words(task), "", INSIDE)
    with tempfile.TemporaryDirectory(prefix="evo-through-") as folder:
        profile = Profile(Path(folder, "repo"), Path(folder, "scratch"), env=task.env, through=through)
        profile.root.mkdir(0o700)
        (profile.root / _MARK).touch()
        box = BoxThrough(sandbox, profile)
        try:
            finished = await box.run(["sh", "-c", _SURVEY, "sh", task.python or ""], timeout=PULL_SECONDS)
        except SandboxError as error:
            raise _unfit(str(error)) from None
        finally:
            await box.close()
    if finished.status:
        raise _unfit(f"The `through` command failed. {finished.output[-1500:].strip()}")
    root, path, imports, python, fit = finished.stdout.split("\0")[-6:-1]
    if task.python and not python:
        raise InputError(
            f"The image has no interpreter {task.python}. Name its own with `python` in task.yaml."
        )
    entries = map(PurePosixPath, filter(None, imports.split(os.pathsep)))
    relative = tuple(str(each.relative_to(root) if each.is_relative_to(root) else each) for each in entries)
    return Image(replace(through, root=root), path, relative, python, can_report=bool(fit))


def _words(task: Task) -> tuple[str, ...]:
    command = task.through or ""
    try:
        program, *arguments = shlex.split(command)
    except ValueError as error:
        raise _unfit(f"The `through` command cannot be read: {error}.") from None
    if missing := [name for name in ("{repo}", "{scratch}") if name not in command]:
        raise _unfit(f"The `through` command must mount {' and '.join(missing)}.")
    # It starts in the workspace, where a relative path would name a file that candidates can write.
    return str((task.folder or task.repo) / expanded(program)) if "/" in program else program, *arguments


def _unfit(cause: str) -> InputError:
    return InputError(f"{printable(cause)}\nIt should be like: {_EXAMPLE}")
