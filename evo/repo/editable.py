"""Which files a patch may touch."""

import re
from pathlib import PurePosixPath

from pathspec import GitIgnoreSpec

from evo.core.task import Task
from evo.repo.snapshot import Snapshot

MAX_FILE_BYTES = 2_000_000

_TESTS = (
    *("tests/", "test/", "__tests__/", "testdata/", "__snapshots__/", "/spec/"),
    *("test_*.py", "*_test.py", "test.py", "tests.py", "*.test.*", "*.spec.*", "*_test.go", "tests.rs"),
)
_TEST_SETUP = (
    *("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "noxfile.py"),
    *("setup.cfg", "setup.py", "pyproject.toml", "ruff.toml", ".ruff.toml", ".coveragerc", ".flake8"),
    *("package.json", "package-lock.json", "tsconfig*.json", "jest.config.*", "vitest.config.*", ".npmrc"),
    *("Cargo.toml", "Cargo.lock", "build.rs", ".cargo/", "rust-toolchain*", "go.mod", "go.sum"),
    *("Makefile", "makefile", "GNUmakefile", "eslint.config.*", ".eslintrc*", ".git*"),
)
_LOADED_BY_THE_RUNNER = (
    *("sitecustomize*", "usercustomize*", "*.pth", "*.dist-info/", "*.egg-info/", "__pycache__/", "*.pyc"),
    "node_modules/",
)
_SECRETS = (
    *(".env", ".env.*", "*.env", ".envrc", "*.pem", "*.key", "*.p12", "*.pfx", "id_rsa*", "id_ed25519*"),
    *(".netrc", ".pypirc", "credentials", "credentials.json", "secrets.json", "secrets.y*ml", "secrets.toml"),
)
_PROTECTED = GitIgnoreSpec.from_lines((*_TESTS, *_TEST_SETUP, *_LOADED_BY_THE_RUNNER, *_SECRETS))
_RUNNER_MODULES = frozenset({"pytest", "_pytest", "pluggy", "unittest", "iniconfig", "ruff"})


class Editable:
    """By default all but the tests, what configures or scores them, and likely secrets.

    A task's `editable` narrows that. It opens a protected file only by naming it in full.
    """

    def __init__(self, task: Task, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._named = frozenset(task.editable or ())
        self._allowed = GitIgnoreSpec.from_lines(["*"] if task.editable is None else task.editable)
        self._judges = {*task.hidden, *(_script(command, snapshot) for command in (task.test, task.score))}
        self._modules = {_module(path) for path in snapshot}
        self.paths = tuple(path for path in snapshot if self.allows(path))
        """The editable files of the snapshot."""
        self.tests = tuple(GitIgnoreSpec.from_lines(_TESTS).match_files(snapshot))
        """The files of the visible tests."""

    def allows(self, path: str) -> bool:
        """Whether a patch may change, create or delete `path`."""
        parts = PurePosixPath(path)
        if any(str(each) in self._snapshot.opaque for each in (parts, *parts.parents)):
            return False
        if self._snapshot.sizes.get(path, 0) > MAX_FILE_BYTES:
            return False
        if path in self._named:
            return True
        shadows = _module(path) in _RUNNER_MODULES - self._modules
        protected = shadows or path in self._judges or _PROTECTED.match_file(path)
        return not protected and self._allowed.match_file(path)


def _module(path: str) -> str:
    """The name that importing would find `path` under, at the top level."""
    return path.removeprefix("src/").partition("/")[0].removesuffix(".py")


def _script(command: str | None, snapshot: Snapshot) -> str | None:
    """The file that a command runs, as `score.py` in ``python score.py solution.py``."""
    words = (word.removeprefix("./") for word in re.findall(r"[^\s'\";&|]+", command or ""))
    return next((word for word in words if word in snapshot), None)
