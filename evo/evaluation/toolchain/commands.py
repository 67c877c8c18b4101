"""Finds a repository's test command, and reads commands."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from evo.core.candidate import decode
from evo.core.errors import InputError

_NOT_SOURCE = {"node_modules", "target", "build", "dist", "site-packages", "__pycache__"}
_PYTHON_TEST = re.compile(r"test_.*\.py|.*_test\.py")
_PYTEST_SETTINGS = re.compile(r"^\[(tool[.:])?pytest\b", re.MULTILINE)
_SHELL = re.compile(r"[|&;<>()$`*?\[{~#\n]|^\s*\w+=")
_QUOTED = re.compile(r"'[^']*'|\"[^\"$`]*\"")
CONFIGURATION = ("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", "pytest.toml")


def find_test(root: Path) -> str:
    """The usual test command for the kind of repository at `root`."""
    configured = any(_PYTEST_SETTINGS.search(read(root / name)) for name in CONFIGURATION)
    npm_test = _npm_scripts(root).get("test", "")
    if configured:
        return "pytest"
    if (root / "Cargo.toml").is_file():
        return "cargo test"
    if npm_test and "no test specified" not in npm_test:
        return "npm test"
    if (root / "go.mod").is_file():
        return "go test ./..."
    if any(_PYTHON_TEST.fullmatch(file.name) for file in python_files(root)):
        return "pytest"
    if target := re.search(r"^(test|check) *:(?!=)", _makefile(root), re.MULTILINE):
        return f"make {target[1]}"
    raise InputError(
        "Found no tests to run: no test_*.py, Cargo.toml, go.mod, npm test script or make test target. "
        'Name the command with test="..." or with `test` in task.yaml.'
    )


def scripts(command: str, root: Path) -> str:
    """The text of the npm scripts and make rules that `command` may run."""
    text = _makefile(root) if re.search(r"\bg?make\b", command) else ""
    if re.search(r"\b(npm|pnpm|yarn)\b", command + text):
        text += "\n".join(["", *_npm_scripts(root).values()])
    return text


def plain_words(command: str) -> list[str]:
    """The words of a command that needs no shell; none for any other."""
    with suppress(ValueError):
        if not _SHELL.search(_QUOTED.sub("", command.strip())):
            return shlex.split(command)
    return []


def pytest_arguments(command: str) -> list[str] | None:
    """The arguments of a command that is pytest and nothing more; otherwise `None`."""
    match plain_words(command):
        case ["pytest" | "py.test", *arguments] | ["python" | "python3", "-m", "pytest", *arguments]:
            return arguments
    return None


def mentions_pytest(text: str) -> bool:
    """Whether a command or a script may start pytest."""
    return bool(re.search(r"\bpy\.?test\b", text))


def python_files(root: Path) -> Iterator[Path]:
    """The repository's own Python files, without those of venvs and build folders."""
    for folder, folders, files in os.walk(root):
        own = sorted(name for name in folders if name not in _NOT_SOURCE and not name.startswith("."))
        folders[:] = [] if "pyvenv.cfg" in files else own
        yield from (Path(folder, name) for name in sorted(files) if name.endswith(".py"))


def read(file: Path) -> str:
    """The text of a file that may not be there."""
    return decode(file.read_bytes()) if file.is_file() else ""


def _makefile(root: Path) -> str:
    return read(root / "GNUmakefile") or read(root / "makefile") or read(root / "Makefile")


def _npm_scripts(root: Path) -> dict[str, str]:
    try:
        package = json.loads(read(root / "package.json").removeprefix("\ufeff") or "{}")
        return {name: str(script) for name, script in package.get("scripts", {}).items()}
    except (ValueError, AttributeError) as error:
        raise InputError(f"package.json is not valid ({error}). Correct it, or name `test`.") from error
