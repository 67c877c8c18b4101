"""Reading tasks: bundled challenges, task folders and plain repositories."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import yaml
from annotated_types import Gt

from evo.core.candidate import decode
from evo.core.errors import InputError, did_you_mean
from evo.core.task import DEFAULT_GOAL, Task
from evo.core.validation import build
from evo.repo.bundled import bundled

MAX_TEXT_BYTES = 1_000_000


@dataclass(frozen=True)
class _TaskFile:
    """The keys of task.yaml."""

    test: str | None = None
    lint: str | None = None
    setup: str | None = None
    score: str | None = None
    python: str | None = None
    env: dict[str, str] = field(default_factory=dict)
    editable: tuple[str, ...] | None = None
    must_pass: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    timeout: Annotated[float, Gt(0)] | None = None


def bundled_tasks() -> dict[str, Path]:
    """The folders of the challenges that ship with evo, by name."""
    return {
        goal.parent.name: goal.parent for goal in sorted(bundled("benchmarks/challenges").glob("*/TASK.md"))
    }


def load_task(name: str, *, goal: str | None = None, test: str | None = None) -> Task:
    """The task that `name` stands for: a bundled challenge, a task folder or a plain repository."""
    path = bundled_tasks().get(name) or Path(name).expanduser().resolve()
    if not name.strip() or not path.is_dir():
        hint = did_you_mean(name, bundled_tasks())
        raise InputError(f"task: '{name}' is neither a folder nor a bundled challenge. {hint}")
    files = {child.name.lower(): child for child in path.iterdir()}
    described = files.keys() & {"task.md", "task.yaml", "task.yml", "hidden", "solution.patch"}
    if not (described and "repo" in files):
        if {"task.md", "hidden"} <= described:
            raise InputError(f"task: {path} looks like a task folder, but has no repo/. Put the code there.")
        return Task(path.name, path, goal=goal or DEFAULT_GOAL, test=test)
    settings = _settings(files.get("task.yaml") or files.get("task.yml"))
    return Task(
        path.name,
        files["repo"].resolve(),
        folder=path,
        goal=goal or _text(files.get("task.md")).strip() or DEFAULT_GOAL,
        hidden=_hidden(files.get("hidden")),
        **{**vars(settings), "test": test or settings.test},
    )


def _text(path: Path | None) -> str:
    if path is None:
        return ""
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_TEXT_BYTES:,} bytes. Shorten it.")
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8. Save it with that encoding.") from None


def _settings(path: Path | None) -> _TaskFile:
    try:
        # Every value stays text as it was typed: `test: true` is a command, and `3.10` is not `3.1`.
        keys = yaml.load(_text(path), yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(keys, dict):
        raise InputError(f"{path} must hold keys and values, such as `test: pytest -q`.")
    given = {key.lower(): value for key, value in keys.items() if value not in ("", "null", "~")}
    for key in ("editable", "must_pass", "ignore"):
        if isinstance(given.get(key), str):
            given[key] = [given[key]]
    return build(_TaskFile, given, f"{path}: ")


def _hidden(folder: Path | None) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file()) if folder else []
    return {
        str(path.relative_to(folder or "")): decode(path.read_bytes())
        for path in files
        if "__pycache__" not in path.parts and path.name != ".DS_Store"
    }
