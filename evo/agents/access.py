"""What an agent's program gets of the user's: its own installation, its own keys and its own login."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from evo.core.candidate import decode, encode
from evo.core.errors import InputError

_TOKEN = re.compile(r"(?=[\w.~+/=-]*\d)[\w.~+/=-]{32,}")
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_SHORTEST_SECRET = 8
_REFRESH_TOKEN = re.compile(r'("refresh(?:_?token)?"\s*:\s*)("[^"]*")', re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Access:
    """A command of the user's, and all that it may see outside its worktree."""

    command: str | tuple[str, ...]
    """Its words, or one line that is split as a shell would. No shell runs it."""
    keys: tuple[str, ...] = ()
    """The names of the variables that it gets from your environment."""
    env: dict[str, str] = field(default_factory=dict)
    """More variables, with their values. They are stored with the run, so they are no place for a key."""
    login: tuple[str, ...] = ()
    """Files in your home folder, such as `.codex/auth.json`. Its own home gets a copy of those that exist."""
    renew_login: bool = False
    """Whether the copy keeps its refresh tokens. Where one is valid only once, its use would log you out."""
    login_env: dict[str, str] = field(default_factory=dict)
    """More variables, for when it has a login and no key."""
    files: dict[str, str] = field(default_factory=dict)
    """More files for its home, such as its settings: the text of each, by path."""
    readable: tuple[str, ...] = ()
    """More folders that it needs to read."""

    @cached_property
    def argv(self) -> list[str]:
        """The command, with absolute paths. Raises `InputError` if its program is not installed."""
        try:
            words = shlex.split(self.command) if isinstance(self.command, str) else list(self.command)
        except ValueError as error:
            raise InputError(f"Cannot read the agent's command `{self.command}`: {error}.") from None
        if not words:
            raise InputError("An agent's command is empty. Name its program.")
        if not (program := shutil.which(os.path.expanduser(words[0]))):  # noqa: PTH111
            raise InputError(f"{words[0]} is not installed, or not on the PATH. `evo doctor` says what is.")
        return [os.path.abspath(program), *map(_absolute, words[1:])]  # noqa: PTH100

    @property
    def folders(self) -> list[Path]:
        """What it reads to start: its installation, its interpreter's, and the files that it is given."""
        program, *arguments = self.argv
        given = (Path(word) for word in arguments if word.startswith("/") and os.path.isfile(word))  # noqa: PTH113
        return [*_installation(Path(program)), *given, *map(_readable, self.readable)]

    def check(self) -> None:
        """Raise `InputError` if the command could not start. It starts nothing."""
        _ = self.argv, self._at_home, [*map(_readable, self.readable)]

    def move_in(self, home: Path) -> dict[str, str]:
        """Make `home` with a copy of the login, and return the program's variables."""
        home.mkdir(0o700)
        for name, text in self._at_home.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).touch(0o600)
            (home / name).write_bytes(encode(text))
        by_login = self._logins and not any(map(_SECRET_NAME.search, self._passed_on))
        return {"HOME": str(home), **self._passed_on, **(self.login_env if by_login else {}), **self.env}

    def redacted(self, text: str) -> str:
        """`text` with the program's keys and the tokens of its login blanked out."""
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return text

    @cached_property
    def _secrets(self) -> list[str]:
        found = [value for name, value in self._passed_on.items() if _SECRET_NAME.search(name)]
        found += (
            each for file in self._logins.values() for each in _TOKEN.findall(decode(file.read_bytes()))
        )
        return sorted({each for each in found if len(each) >= _SHORTEST_SECRET}, key=len, reverse=True)

    @property
    def _passed_on(self) -> Mapping[str, str]:
        return {name: os.environ[name] for name in self.keys if name in os.environ}

    @property
    def _logins(self) -> Mapping[str, Path]:
        names = [_in_home("login", each) for each in self.login]
        return {name: file for name in names if (file := Path.home() / name).is_file()}

    @property
    def _at_home(self) -> Mapping[str, str]:
        copies = {name: decode(file.read_bytes()) for name, file in self._logins.items()}
        if not self.renew_login:
            copies = {name: _without_refresh_tokens(text) for name, text in copies.items()}
        return {_in_home("files", name): text for name, text in self.files.items()} | copies


def _in_home(key: str, path: str) -> str:
    name = path.removeprefix("~/")
    if name.startswith("/") or ".." in name.split("/") or not Path(name).name:
        raise InputError(f"{key}: {path} must be a path inside your home folder, such as .codex/auth.json.")
    return name


def _readable(folder: str) -> Path:
    try:
        return Path(folder).expanduser().absolute()
    except RuntimeError:
        raise InputError(f"readable: {folder} begins with no user's home. Write ~/ for your own.") from None


def _without_refresh_tokens(login: str) -> str:
    """One that is there twice stays: it is also the access token, as with GitHub Copilot."""
    return _REFRESH_TOKEN.sub(lambda found: found[0] if login.count(found[2]) > 1 else f'{found[1]}""', login)


def _absolute(word: str) -> str:
    """A script is named from where the user stands, and the command runs elsewhere."""
    path = os.path.expanduser(word)  # noqa: PTH111
    is_script = re.match(r"(~|\.\.?)/", word) or re.search(r"\.(py|sh|[cm]?js)$", word)
    return os.path.abspath(path) if is_script and os.path.isfile(path) else word  # noqa: PTH100, PTH113


def _installation(program: Path) -> Iterator[Path]:
    """The folder that a program is installed in, or else the file alone. The same for its interpreter."""
    real = program.resolve()
    with real.open("rb") as file:
        line = re.match(r"#! *(?:\S*/env +(?:-\S+ +)*)?(\S+)", decode(file.readline(512)))
    yield program
    if (venv := program.parent.parent / "pyvenv.cfg").is_file():
        yield venv.parent
    if modules := [folder for folder in real.parents if folder.name == "node_modules"]:
        yield modules[-1]
    elif _is_prefix(real.parent.parent, real.parent.name, is_script=bool(line)):
        yield real.parent.parent
    if line and (interpreter := shutil.which(line[1])) and Path(interpreter).resolve() != real:
        yield from _installation(Path(interpreter))


def _is_prefix(folder: Path, holder: str, *, is_script: bool) -> bool:
    """Whether `folder`, which has a program in its subfolder `holder`, is that program's installation."""
    if folder.name in (".local", ".cargo"):  # They also hold the user's data and credentials.
        return False
    has_more = not is_script or any(folder.glob("lib*/"))
    return holder == "shims" or (holder == "bin" and has_more)
