import os
import subprocess
import sys

import pytest

from evo.repo import Workspace, scratch_folder
from tests.repo.folders import shell, tree
from tests.tasks import write

FILES = {"pkg/a.py": "value = 1\n", "pkg/b.py": "value = 1\n", "data/deep/x": "x", "run.sh": "echo"}


@pytest.fixture
def workspace(tmp_path):
    write(tmp_path, {"outside/a.py": "precious", "modules/m.js": ""})
    shell("chmod +x run.sh; ln -s ../outside link; mkdir empty", write(tmp_path / "source", FILES))
    yield Workspace(tmp_path / "source", tmp_path / "work", {"node_modules": tmp_path / "modules"})
    assert tree(tmp_path / "outside") == {"a.py": "precious"}
    assert tree(tmp_path / "source") == FILES


def python(workspace, code):
    command = [sys.executable, "-E", "-S", "-c", code]
    return subprocess.run(command, cwd=workspace.root, capture_output=True, text=True, check=True).stdout


def state(folder):
    return tree(folder), {path.relative_to(folder): path.lstat().st_mode for path in folder.rglob("*")}


@pytest.mark.parametrize(
    "damage",
    [
        "echo junk > junk; mkdir -p pkg/x/y; mkfifo pipe; rm -r data empty",
        "chmod 000 pkg/a.py data/deep data run.sh .",
        "mkdir -p new/in; touch new/in/f; chmod 000 new/in new",
        "rm -r pkg; ln -s ../outside pkg",
        "rm pkg/a.py; ln -s ../../outside/a.py pkg/a.py",
        "rm pkg/a.py; ln ../outside/a.py pkg/a.py",
        "rm pkg/b.py node_modules link; mkdir pkg/b.py node_modules link",
        "cp -p pkg/b.py was; echo 'value = 9' > pkg/b.py; touch -r was pkg/b.py",
        "ln -s ../../outside pkg/__pycache__",
        "mkdir pkg/__pycache__; touch pkg/__pycache__/note; chmod 000 pkg/__pycache__",
        "cd ..; rm -r work; ln -s outside work",
        "mkdir -p " + "d/" * 1050,
    ],
    ids=lambda damage: damage[:30],
)
@pytest.mark.parametrize("before", [{}, {"pkg/a.py": "value = 2\n"}])
def test_a_checkout_undoes_whatever_a_run_did(workspace, damage, before):
    workspace.checkout({"pkg/a.py": "value = 2\n"})
    clean = state(workspace.root)
    workspace.checkout(before)
    shell(damage, workspace.root)
    workspace.checkout({"pkg/a.py": "value = 2\n"})
    assert state(workspace.root) == clean


def test_each_candidate_gets_its_own_files_whatever_came_before(workspace):
    patches = [
        {},
        {"pkg/a.py": None, "pkg/a.py/inner.py": "", "new/deep/c.py": "c"},
        {"data/deep/x": None, "data": "now a file"},
        {"link/a.py": "beneath a link", "run.sh": "true"},
    ]
    for changes in (each for first in patches for second in patches for each in (first, second)):
        workspace.checkout(changes)
        assert tree(workspace.root) == {p: text for p, text in (FILES | changes).items() if text is not None}
        assert os.access(workspace.root / "run.sh", os.X_OK)
        assert (workspace.root / "empty").is_dir()
        assert (workspace.root / "node_modules").is_symlink()


def test_a_quick_rewrite_of_the_same_size_is_what_python_runs(workspace):
    for value in (1, 2, 3, 1, 2):
        workspace.checkout({} if value == 1 else {"pkg/a.py": f"value = {value}\n"})
        assert python(workspace, "from pkg.a import value; print(value)") == f"{value}\n"


FORGE = """
import importlib.util, py_compile as p
open('fake.py', 'w').write('value = 666')
p.compile('fake.py', importlib.util.cache_from_source('pkg/b.py'), invalidation_mode=p.PycInvalidationMode(3))
"""


@pytest.mark.parametrize("first", [{}, {"pkg/a.py": ""}])
def test_forged_bytecode_does_not_reach_the_next_candidate(workspace, first):
    show = "from pkg.b import value; print(value)"
    workspace.checkout(first)
    python(workspace, show)
    workspace.checkout({"pkg/a.py": "forger"})
    assert python(workspace, FORGE + show) == "666\n"
    workspace.checkout({})
    assert python(workspace, show) == "1\n"


def test_the_unpatched_codes_bytecode_is_reused_and_other_files_are_left_alone(workspace):
    workspace.checkout({})
    python(workspace, "import pkg.a")
    workspace.checkout({"pkg/a.py": ""})
    workspace.checkout({"run.sh": ""})
    kept = [*workspace.root.glob("pkg/__pycache__/a.*"), workspace.root / "data/deep/x"]
    stamps = [file.stat().st_ctime_ns for file in kept]
    python(workspace, "import pkg.a")
    workspace.checkout({"pkg/b.py": ""})
    assert [file.stat().st_ctime_ns for file in kept] == stamps
    assert len(kept) == 2


def test_scratch_folders_go_on_exit_and_after_a_kill_but_not_while_in_use():
    code = "import os, evo.repo\nwith evo.repo.scratch_folder() as f: print(f, flush=True); os._exit(0)"
    with scratch_folder() as living:
        orphan = subprocess.check_output([sys.executable, "-c", code], text=True).strip()
        with scratch_folder():
            assert living.exists()
            assert not (living / orphan).exists()
    assert not living.exists()
