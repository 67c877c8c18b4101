import pytest

from evo.core.errors import InputError
from evo.core.task import Task
from evo.repo import Editable
from tests.repo.folders import snap
from tests.tasks import write

FILES = [
    *("src/a.py", "src/cli/setup.py", "src/credentials/store.py", "numpy/testing/tools.py", "solution.py"),
    *("django/test/client.py", "django/test/test_own.py", "django/db.py", "score.py", "check.sh", "probe.py"),
    *("tests/test_a.py", "tests/tools.py", "tests/server.key", "pyproject.toml", "local.cfg", "app/[id].ts"),
]


@pytest.fixture
def editable(tmp_path):
    write(tmp_path, dict.fromkeys(FILES, "") | {".gitignore": "local.cfg", "big.py": " " * 2_000_001})
    (write(tmp_path, {"fresh/.DS_Store": ""}) / "link").symlink_to("src")
    snapshot = snap(tmp_path)
    return lambda **keys: Editable(Task("t", tmp_path, **keys), snapshot)


def test_nothing_that_edits_deselects_or_shadows_tests_is_allowed(editable):
    protected = [
        *("tests/test_a.py", "tests/new.py", "Tests/new.py", "src/TEST_a.py", "src/a_test.go", "a.spec.ts"),
        *("conftest.py", "src/Conftest.py", "conftest/__init__.py", "test_a/__init__.py", "src/tests.rs"),
        *(
            "pytest.ini",
            "pyproject.toml",
            "PyProject.toml",
            "tox.ini",
            "package.json",
            "Cargo.toml",
            "Makefile",
        ),
        *("pytest.py", "src/_pytest/main.py", "Pluggy.py", "sitecustomize.py", "x.pth", "a.cpython-311.so"),
        *("mypy.py", "mypy/__main__.py"),
        *("x.dist-info/entry_points.txt", "node_modules/x.js", "src/__pycache__/a.pyc", ".gitignore"),
        *("checks/hidden.py", "checks/hidden.py/x", "tests/server.key", ".env", "local.cfg", "big.py"),
        *("link", "link/a.py", "../a.py", "/etc/x", "src/../tests/tools.py", "src//a.py", ".GIT/config"),
    ]
    for patterns in (None, ("**",), (".",)):
        allows = editable(editable=patterns, hidden={"checks/hidden.py": ""}).allows
        assert list(filter(allows, protected)) == []


def test_source_is_allowed_also_where_there_is_none_yet(editable):
    assert all(map(editable().allows, [*FILES[:5], "fresh/first.py", "src/latest.py", "contest.py"]))
    assert editable(editable=("first.py",)).paths == ()
    assert editable(editable=("first.py",)).allows("first.py")


@pytest.mark.parametrize(
    ("patterns", "paths"),
    [
        *((f"{each} !setup.py !store.py", "src/a.py") for each in ("src", "src/", "./src", "./src/**")),
        ("./solution.py", "solution.py"),
        ("app/[id].ts", "app/[id].ts"),
        ("django/**", "django/db.py"),
        ("django/test", "django/test/client.py"),
        ("./django/test/*.py", "django/test/client.py"),
        ("*.toml", ""),
        ("./pyproject.toml", "pyproject.toml"),
        ("link/a.py local.cfg", ""),
    ],
)
def test_the_task_narrows_it_and_opens_only_what_it_names(editable, patterns, paths):
    assert editable(editable=tuple(patterns.split())).paths == tuple(paths.split())


@pytest.mark.parametrize(
    ("keys", "protected"),
    [
        ({"score": "python3 -u ./score.py solution.py"}, {"score.py"}),
        ({"score": "python -m score solution.py"}, {"score.py"}),
        ({"test": "cc solution.py && A=1 ./check.sh"}, {"check.sh"}),
        ({"test": "python -m pytest -q probe.py::test_x score.py"}, {"probe.py", "score.py"}),
        ({"test": "pytest --doctest-modules solution.py"}, set()),
        ({"test": "python -m doctest solution.py"}, set()),
        ({"lint": "sh check.sh"}, {"check.sh"}),
        ({"must_pass": ("probe.py::test_x",)}, {"probe.py"}),
    ],
)
def test_what_a_command_runs_is_protected_and_what_it_judges_is_not(editable, keys, protected):
    assert set(editable().paths) - set(editable(**keys).paths) == protected


def test_a_broken_pattern_is_named(editable):
    with pytest.raises(InputError, match="editable"):
        editable(editable=("src\\",))


def test_a_candidates_editable_files_follow_its_changes(editable):
    rules = editable(editable=("src/*.py",))
    assert rules.after({}) == rules.after({"src/a.py": "changed"}) == {"src/a.py"}
    assert rules.after({"src/a.py": None, "src/new.py": ""}) == {"src/new.py"}
