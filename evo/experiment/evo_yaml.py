"""evo.yaml: keys of `evo run` that hold for a project, or for all of a user's."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evo.core.errors import InputError
from evo.core.paths import expanded
from evo.experiment import places, plain_yaml
from evo.experiment.settings import Config
from evo.repo import bundled_tasks

NAME = "evo.yaml"
GROUPS = ("models", "strategy", "router", "review", "executor", "profile")
"""Each takes the name of a preset, or `preset` with that preset's keys beside it."""
OF_THE_TASK = ("task", "goal", "test", "start", "plan")

_NOT_HERE = ("experiment", "suite", "hydra", "defaults")
_HARMLESS = re.compile(
    r"(seed|ci)=.*|strategy\.preset=\w+|strategy\.\w+=[\d.]+|models\.preset=offline|tracking=none"
    r"|profile\.preset=cheap"
)
"""What cannot start a program, reach a host, touch a file or raise a cost."""
_PATH = re.compile(r"task|start|out|knowledge|prompts\.dir|(agents|models)\..*\.readable")
_COMMAND = re.compile(r"(agents|models)\..*\.command")
_NAMES_A_FILE = re.compile(r"[^-].*(/.*|\.(py|sh|[cm]?js|gguf))")


@dataclass(frozen=True)
class EvoYaml:
    """One file. Its `keys` are nested, each group's choice is at `preset`, and paths are absolute."""

    path: Path
    keys: Config
    weighty: Config
    """Flat and as they were written, the keys that a stranger's file may not set."""

    @classmethod
    def parse(cls, text: str, path: Path) -> "EvoYaml":
        """The file at `path`, if it held `text`."""
        keys = nested(plain_yaml.parse(text, path), path)
        for key in filter(keys.__contains__, _NOT_HERE):
            raise InputError(f"{path}: {key} cannot stand here. Type it, or put it in an experiment's file.")
        of_the_task = [key for key in OF_THE_TASK if key in keys]
        if of_the_task and path.parent == places.user_folder():
            raise InputError(
                f"{path}: {of_the_task[0]} belongs to one project. Move it to that one's {NAME}."
            )
        weighty = {key: value for key, value in _leaves(keys) if not _HARMLESS.fullmatch(f"{key}={value}")}
        keys = ({"task": "."} if of_the_task else {}) | keys
        return cls(path, _placed(keys, "", path.parent), weighty)

    @property
    def choices(self) -> dict[str, str | None]:
        """The presets that it names, by group."""
        return {each: self.keys[each]["preset"] for each in GROUPS if "preset" in self.keys.get(each, ())}

    @property
    def shown(self) -> str:
        """The `weighty` keys, a line each and with no control codes."""
        return "\n".join(f"  {key}: {value!r}" for key, value in self.weighty.items())


def read(path: Path) -> EvoYaml:
    """The file at `path`, trusted or not."""
    return EvoYaml.parse(places.read_text(path), path)


def read_all() -> list[EvoYaml]:
    """The files that hold in the working folder, the weakest first."""
    files = [read(path) for path in places.find(NAME)]
    for file in files:
        if not places.is_trusted(file.path, file.weighty):
            raise InputError(
                f"{file.path} came with the repository or has changed, and its keys can run programs or "
                f"spend money:\n{file.shown}\n"
                "Accept them with `evo init --trust`, or leave the file out with EVO_IGNORE_FILES=1."
            )
    return files


def nested(written: Config, path: Path) -> Config:
    """`budget.usd: 1` as `budget: {usd: 1}`, and `models: NAME` as `models: {preset: NAME}`."""
    keys: Config = {}
    for dotted, value in written.items():
        if dotted in GROUPS and not isinstance(value, dict) and (value is not None or dotted == "profile"):
            value = {"preset": value}
        if value is not None or dotted not in (*GROUPS, "task"):
            for name in reversed(dotted.split(".")):
                value = {name: value}
            _join(keys, value, f"{path}: ")
    # Beneath the offline engine, an agent would get that engine's thousands of candidates.
    if isinstance(agent := keys.get("models", {}).get("fast"), str) and "preset" not in keys["models"]:
        keys["models"] = {"preset": agent} | {k: v for k, v in keys["models"].items() if k != "fast"}
    for group in GROUPS:
        name = keys.get(group, {}).get("preset", "unnamed")
        if not (isinstance(name, str) and re.fullmatch(r"\w[\w.-]*", name)) and (name or group != "profile"):
            raise InputError(f"{path}: {group} cannot be {name!r}. Name one preset.")
    return keys


def _leaves(keys: Config, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Dotted keys with their values. An odd name is quoted, so that none can hide behind another."""
    for name, value in keys.items():
        key = prefix + (name if re.fullmatch(r"[\w-]+", name) else repr(name))
        yield from _leaves(value, f"{key}.") if isinstance(value, dict) and value else [(key, value)]


def _join(keys: Config, more: Config, prefix: str) -> None:
    for key, value in more.items():
        if key not in keys:
            keys[key] = value
        elif isinstance(keys[key], dict) and isinstance(value, dict):
            _join(keys[key], value, f"{prefix}{key}.")
        else:
            raise InputError(f"{prefix}{key} is given twice. Keep one.")


def _placed(value: Any, key: str, folder: Path) -> Any:
    """`value`, with its paths taken from `folder`."""
    if isinstance(value, dict):
        return {name: _placed(each, f"{key}.{name}".lstrip("."), folder) for name, each in value.items()}
    if isinstance(value, list) and _COMMAND.fullmatch(key):
        return [_file(word, folder) if isinstance(word, str) else word for word in value]
    if isinstance(value, list):
        return [_placed(each, key, folder) for each in value]
    if not isinstance(value, str) or (key == "task" and value in bundled_tasks()):
        return value
    if _PATH.fullmatch(key):
        return os.path.normpath(folder / expanded(value))
    if _COMMAND.fullmatch(key):
        with suppress(ValueError):  # The agent itself says what is wrong with its quotes.
            words = shlex.split(value)
            if (placed := [_file(word, folder) for word in words]) != words:
                return shlex.join(placed)
    return _file(value, folder) if re.fullmatch(r"models\..*\.name", key) else value


def _file(word: str, folder: Path) -> str:
    is_file = _NAMES_A_FILE.fullmatch(word) and os.path.isfile(folder / word)  # noqa: PTH113
    return os.path.normpath(folder / word) if is_file else word
