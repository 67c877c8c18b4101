import asyncio
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from evo.core.errors import InputError
from evo.core.report import COMMAND
from evo.core.task import Task
from evo.evaluation.toolchain import detect, pytest_arguments
from evo.evaluation.toolchain.commands import find_test
from tests.evaluation.judging import kind
from tests.evaluation.runners.bench import bench, write

TEST = {"tests/test_it.py": "import shop\ndef test_it(): assert shop.FIXED"}


def make_venv(folder, *, with_pytest=True):
    """Returns its site-packages."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    if with_pytest:
        (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return packages


def detected(root, **task):
    return asyncio.run(detect(Task("task", root, **task), root, kind()))


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"tests/test_a.py": "", "Makefile": "test:\n"}, "pytest"),
        ({"pyproject.toml": "[tool.pytest.ini_options]", "Cargo.toml": ""}, "pytest"),
        ({"Cargo.toml": "", "scripts/test_release.py": ""}, "cargo test"),
        ({"package.json": '\ufeff{"scripts": {"test": "node --test"}}'}, "npm test"),
        ({"go.mod": ""}, "go test ./..."),
        ({"Makefile": "check: all\n", "venv/pyvenv.cfg": "", "venv/lib/test_x.py": ""}, "make check"),
    ],
)
def test_the_test_command_follows_the_kind_of_repository(tmp_path, files, command):
    write(tmp_path, files)
    assert find_test(tmp_path) == command


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("pytest", []),
        ("python -m pytest -k 'a or (b)'", ["-k", "a or (b)"]),
        ("pytest tests/*.py", None),
        ("A=1 pytest", None),
        ('pytest "$TESTS"', None),
        ("pytest && mypy", None),
    ],
)
def test_only_pytest_with_no_need_of_a_shell_is_plain(command, arguments):
    assert pytest_arguments(command) == arguments


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ({}, "Found no tests"),
        ({"test": "CI=1 absent-runner -v"}, "absent-runner, which is not installed"),
        ({"test": "true", "lint": "absent-linter ."}, "absent-linter, which is not installed"),
        ({"test": "pytest", "python": "absent/python"}, "absent/python does not exist"),
        ({"test": "pytest", "python": "false"}, "does not work"),
    ],
)
def test_what_is_missing_is_named(tmp_path, task, message):
    with pytest.raises(InputError, match=message):
        detected(tmp_path, **task)


def test_a_venv_without_pytest_is_refused(tmp_path):
    make_venv(tmp_path / ".venv", with_pytest=False)
    with pytest.raises(InputError, match=r"pytest is not installed in .*\.venv"):
        detected(tmp_path, test="pytest")


@pytest.mark.parametrize(
    ("home", "install"), [("src", "none"), ("code", "editable"), ("lib", "plain"), (".", "plain")]
)
def test_the_candidates_code_runs_and_not_an_installed_copy(tmp_path, home, install):
    packages = make_venv(tmp_path / "repo/.venv")
    if install == "editable":
        (packages / "shop.pth").write_text(str(tmp_path / "repo" / home))
    if install == "plain":
        write(packages, {"shop/__init__.py": "FIXED = False"})
    with bench(tmp_path, {**TEST, f"{home}/shop/__init__.py": "FIXED = False"}) as project:
        assert project.toolchain.python == tmp_path / "repo/.venv/bin/python"
        assert not project.run().passed
        project.write({f"{home}/shop/__init__.py": "FIXED = True"})
        assert project.run().passed == {"tests/test_it.py::test_it"}


def test_a_project_that_pytest_imports_is_tested_as_patched(tmp_path):
    source = Path(sys.modules["iniconfig"].__file__).parent
    files = {f"src/iniconfig/{file.name}": file.read_text() for file in source.glob("*.py")}
    with bench(tmp_path, {**files, "test_it.py": "def test_it(): from iniconfig import FIXED"}) as project:
        assert not project.run().passed
        project.write({"src/iniconfig/__init__.py": files["src/iniconfig/__init__.py"] + "FIXED = True"})
        assert project.run().passed == {"test_it.py::test_it"}


def test_commands_get_the_tasks_interpreter_and_environment_and_evos_ruff(tmp_path):
    make_venv(tmp_path / "repo/.venv")
    script = "import os, sys, extra; assert '/repo/.venv' in sys.prefix and os.environ['MODE'] == 'a b'"
    files = {"check.py": script, "more/extra.py": ""}
    env = {"MODE": "a b", "PYTHONPATH": "more"}
    command = 'python check.py && ruff --version && env -i PATH="$PATH" python -V'
    with bench(tmp_path, files, test=command, env=env) as project:
        assert project.run().passed == {COMMAND}


def test_home_credentials_and_the_original_tree_are_not_readable(tmp_path, monkeypatch):
    home = tmp_path / "home"
    write(
        home, {".cargo/credentials.toml": "", ".cargo/bin/cargo": "", ".cargo/registry/x": "", "bin/node": ""}
    )
    write(home, {".cargo/config.toml": "[registry]\ntoken = 'made up'", "repo/test_it.py": ""})
    for program in (".cargo/bin/cargo", "bin/node"):
        (home / program).chmod(0o755)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.delenv("CARGO_HOME", raising=False)
    monkeypatch.setenv("PATH", f"{home}/.cargo/bin:{home}/bin:{home}/repo:{home}")
    readable = detected(home / "repo").readable
    own = {str(path.relative_to(home)) for path in readable if path.is_relative_to(home)}
    assert own == {".cargo/bin", ".cargo/registry", "bin"}
    assert not any(Path(__file__).is_relative_to(path) for path in readable)
