"""Which files a patch may touch."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from pathspec import GitIgnoreSpec

from evo.core.candidate import Changes
from evo.core.errors import InputError
from evo.core.task import Task
from evo.repo.listing import is_litter
from evo.repo.patterns import any_of
from evo.repo.secrets import is_secret
from evo.repo.snapshot import Snapshot

MAX_FILE_BYTES = 2_000_000

# These are matched in lower case, as some file systems do.
_TESTS = any_of(
    *("tests/", "test/", "__tests__/", "testdata/", "__snapshots__/", "__mocks__/", "/testing/", "/spec/"),
    *("test_*", "*_test.*", "*_test/", "test-*.*", "*-test.*", "*.test.*", "*.spec.*", "test.*", "tests.*"),
)
_TEST_SETUP = (
    *("conftest*", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "noxfile.py"),
    *("setup.cfg", "/setup.py", "pyproject.toml", "ruff.toml", ".ruff.toml", ".coveragerc", ".flake8"),
    *("package.json", "package-lock.json", "tsconfig*.json", "eslint.config.*", ".eslintrc*", ".mocharc*"),
    *("jest.config.*", "jest.setup.*", "vite*.config.*", "babel.config.*", ".babelrc*"),
    *("cargo.toml", "cargo.lock", "build.rs", ".cargo/", "rust-toolchain*", "go.mod", "go.sum", "go.work"),
    *("mypy.ini", ".mypy.ini", "pyrightconfig.json", "makefile", "gnumakefile", ".git*"),
)
_LOADED_BY_THE_RUNNER = (
    *("sitecustomize*", "usercustomize*", "*.pth", "*.dist-info/", "*.egg-info/", "*.pyc", "*.so"),
)
_MACHINERY = any_of(*_TEST_SETUP, *_LOADED_BY_THE_RUNNER)
_RUNNER_MODULES = frozenset(
    {"pytest", "_pytest", "evo_pytest", "py", "pluggy", "iniconfig", "unittest", "doctest", "ruff", "mypy"}
)
_INTERPRETER = re.compile(r"python[\d.]*|(ba|z)?sh|node|tsx|ruby|perl")


def is_test(path: str) -> bool:
    """Whether its name or its folder marks `path` as a part of the tests."""
    return _TESTS(path.lower())


class Editable:
    """By default all but the tests, what configures, runs or scores them, and likely secrets.

    A task's `editable` narrows that, with patterns as in .gitignore. It opens a protected file only by
    naming it in full, and a folder that merely looks like tests, such as django/test, by naming that.
    """

    def __init__(self, task: Task, snapshot: Snapshot) -> None:
        patterns = ["*"] if task.editable is None else [_pattern(each) for each in task.editable]
        try:
            self._allowed = GitIgnoreSpec.from_lines(patterns)
        except ValueError as error:
            raise InputError(f"editable: {error}. Write paths as in .gitignore, such as src/**.") from None
        self._snapshot = snapshot
        self._named = {pattern.lstrip("/") for pattern in patterns}
        self._opened = {re.sub(r"/?[^/]*[*?[].*|/$", "", pattern) + "/" for pattern in self._named}
        self._judges = {path.lower() for path in _judges(task, snapshot)}
        self._shadows = _RUNNER_MODULES - {_module(path) for path in snapshot}
        self.paths = tuple(path for path in snapshot if self.allows(path))
        """The editable files of the snapshot."""
        self._paths = frozenset(self.paths)

    @cached_property
    def tests(self) -> tuple[str, ...]:
        """The files of the visible tests."""
        return tuple(path for path in self._snapshot if path not in self._paths and self._is_test(path))

    def after(self, changes: Changes) -> frozenset[str]:
        """The editable files of the candidate with these changes."""
        toggled = {path for path, text in changes.items() if (text is None) == (path in self._paths)}
        return self._paths ^ toggled if toggled else self._paths

    def allows(self, path: str) -> bool:
        """Whether a patch may change, create or delete `path`."""
        parts = path.split("/")
        lineage = ["/".join(parts[:end]) for end in range(1, len(parts) + 1)]
        if {"", ".", "..", ".git"} & set(path.lower().split("/")) or "\n" in path or is_litter(path):
            return False
        if self._snapshot.opaque.intersection(lineage) or self._snapshot.sizes.get(path, 0) > MAX_FILE_BYTES:
            return False
        if path in self._named:
            return True
        protected = (
            self._is_test(path)
            or _MACHINERY(path.lower())
            or _module(path) in self._shadows
            or self._judges.intersection(map(str.lower, lineage))
            or is_secret(path)
        )
        return not protected and self._allowed.match_file(path)

    def _is_test(self, path: str) -> bool:
        """Only the part of the path below the deepest folder that the task names counts."""
        opened = max((folder for folder in self._opened if path.startswith(folder)), key=len, default="")
        return is_test(f"opened/{path.removeprefix(opened)}" if opened else path)


def _pattern(typed: str) -> str:
    return re.sub(r"^(!?)\./", r"\1/", "*" if typed in (".", "./") else typed)


def _module(path: str) -> str:
    """The name that importing would find `path` under, at the top level."""
    return re.split(r"/|\.py$", path.lower().removeprefix("src/"))[0]


def _judges(task: Task, snapshot: Snapshot) -> Iterator[str]:
    """The hidden tests, the files of the tests that the task names, and what its commands run."""
    yield from task.hidden
    named = [test.partition("::")[0] for test in task.must_pass or ()]
    for command in re.split(
        r"[;&|\n]", "\n".join(filter(None, [task.test, task.score, task.lint, task.typecheck]))
    ):
        named += _run_by(re.findall(r"[^\s'\"]+", command), snapshot)
    yield from (path for path in map(posixpath.normpath, named) if path in snapshot)


def _run_by(words: Sequence[str], snapshot: Snapshot) -> list[str]:
    """What a command may run: score.py in ``python score.py solution.py``, and all that pytest is given."""
    for index, word in enumerate(words):
        program, rest = posixpath.basename(word), words[index + 1 :]
        if program == "pytest" or "--test" in rest:
            return [] if "--doctest-modules" in rest else [each.partition("::")[0] for each in rest]
        if _INTERPRETER.fullmatch(program) and "pytest" not in rest:
            if "-m" in rest[:-1]:
                return [rest[rest.index("-m") + 1].replace(".", "/") + ".py"]
            return [each for each in rest if posixpath.normpath(each) in snapshot][:1]
    return [word for word in words if "=" not in word][:1]
