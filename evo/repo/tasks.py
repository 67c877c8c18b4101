"""Reading tasks: bundled challenges, task folders and plain repositories."""

import logging
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import yaml
from annotated_types import Gt

from evo.core.candidate import decode
from evo.core.errors import InputError, did_you_mean
from evo.core.paths import resolved
from evo.core.task import DEFAULT_GOAL, Task
from evo.core.validation import build
from evo.repo.bundled import bundled
from evo.repo.listing import is_litter

log = logging.getLogger(__name__)

MAX_TEXT_BYTES = 1_000_000
MAX_HIDDEN_BYTES = 100_000_000
_DESCRIPTIONS = {"task.md", "task.yaml", "task.yml"}


@dataclass(frozen=True)
class _TaskFile:
    """The keys of task.yaml."""

    test: str | None = None
    lint: str | None = None
    typecheck: str | None = None
    setup: str | None = None
    score: str | None = None
    python: str | None = None
    through: str | None = None
    env: dict[str, str] = field(default_factory=dict)
    editable: tuple[str, ...] | None = None
    must_pass: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    timeout: Annotated[float, Gt(0)] | None = None
    copy_of: str | None = None
    tags: tuple[str, ...] = ()


class _Loader(yaml.BaseLoader):
    """Keeps every value as it was typed: `test: true` is a command, and `3.10` is not `3.1`."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        for key, count in Counter(key.value for key, _ in node.value).items():
            if count > 1:
                raise yaml.YAMLError(f"the key '{key}' is given {count} times. Keep one.")
        return mapping


def bundled_tasks() -> dict[str, Path]:
    """The folders of the challenges that ship with evo, by name."""
    return {
        goal.parent.name: goal.parent for goal in sorted(bundled("benchmarks/challenges").glob("*/TASK.md"))
    }


def load_task(name: str, *, goal: str | None = None, test: str | None = None) -> Task:
    """The task that `name` stands for: a bundled challenge, a task folder or a plain repository."""
    try:
        return _read(_folder(name), goal, test)
    except OSError as error:
        raise InputError(f"task: cannot read {error.filename}: {error.strerror}.") from None


def _folder(name: str) -> Path:
    path = resolved(name)
    if challenge := bundled_tasks().get(name):
        if path.is_dir() and path != challenge:
            log.warning("task=%s is the bundled challenge. For the folder here, write task=./%s", name, name)
        return challenge
    if path.is_file():
        if path.name.lower() in _DESCRIPTIONS:
            return path.parent
        raise InputError(f"task: {path} is a file. Name the folder of the repository, or of the task.")
    if not name.strip() or not path.is_dir():
        hint = did_you_mean(name, bundled_tasks())
        raise InputError(f"task: '{name}' is neither a folder nor a bundled challenge. {hint}")
    return path


def _read(path: Path, goal: str | None, test: str | None) -> Task:
    files = {child.name.lower(): child for child in sorted(path.iterdir())}
    described = files.keys() & {*_DESCRIPTIONS, "hidden", "solution.patch"}
    if not (described and "repo" in files and files["repo"].is_dir()):
        if len(described) > 1 and described & {"hidden", "solution.patch"}:
            raise InputError(f"task: {path} looks like a task folder, but has no repo/. Put the code there.")
        for name in sorted(described & _DESCRIPTIONS):
            log.warning("%s is not read, because the code is not in a folder repo/ beside it.", files[name])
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
        keys = yaml.load(_text(path), _Loader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(keys, dict):
        raise InputError(f"{path} must hold keys and values, such as `test: pytest -q`.")
    given = {key: value for key, value in keys.items() if value not in ("", "null", "Null", "NULL", "~")}
    for key in ("editable", "must_pass", "ignore", "tags"):
        if isinstance(given.get(key), str):
            given[key] = [given[key]]
    return build(_TaskFile, given, f"{path}: ")


def _hidden(folder: Path | None) -> dict[str, str]:
    if folder is None:
        return {}
    files = {str(path.relative_to(folder)): path for path in sorted(folder.rglob("*")) if path.is_file()}
    if sum(file.stat().st_size for file in files.values()) > MAX_HIDDEN_BYTES:
        raise InputError(f"{folder} is over the limit of {MAX_HIDDEN_BYTES // 10**6} MB. Make it smaller.")
    return {path: decode(file.read_bytes()) for path, file in files.items() if not is_litter(path)}
