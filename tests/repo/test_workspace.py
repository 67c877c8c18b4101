import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies

from evo.repo import Workspace, scratch_folder
from tests.repo.folders import shell, tree
from tests.tasks import write

FILES = {"pkg/a.py": "value = 1\n", "pkg/b.py": "value = 1\n", "data/deep/x": "x", "run.sh": "echo"}


MMAP = "import mmap; f = open('pkg/b.py', 'r+b'); m = mmap.mmap(f.fileno(), 0); m[8] += 1"
FLOOD = """
for _ in range(int(open('/proc/sys/fs/inotify/max_queued_events').read()) // 2 + 1):
    open('run.sh').close(), open('data/deep/x').close()
"""


@pytest.fixture(params=["watched", "swept"])
def workspace(tmp_path, request, monkeypatch):
    if request.param == "swept":
        monkeypatch.setattr(sys, "platform", "darwin")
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
        "ln pkg/b.py ../alias; echo 'value = 9' > ../alias; rm ../alias",
        "mkdir new; ln pkg/b.py new/alias; chmod 777 new/alias",
        "mv pkg ../away; echo junk | tee ../away/b.py ../away/junk; mv ../away pkg",
        "mv pkg was; mv data pkg; mv was data",
        "mv pkg ../away; ln -s ../away pkg; touch pkg/junk",
        "cd ..; mv work away; cp -a away work; touch work/pkg/junk",
        f'{sys.executable} -c "{MMAP}"',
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


def test_a_flood_of_events_hides_nothing_then_or_later(workspace):
    workspace.checkout({})
    clean = state(workspace.root)
    python(workspace, FLOOD if Path("/proc/sys/fs/inotify").exists() else "")
    shell("echo junk > pkg/a.py; rmdir empty; mkdir empty; touch data/junk", workspace.root)
    workspace.checkout({})
    assert state(workspace.root) == clean
    shell("touch empty/junk", workspace.root)
    workspace.checkout({})
    assert state(workspace.root) == clean


@pytest.mark.external
def test_a_workspace_that_is_refused_its_watches_is_swept(tmp_path):
    code = f"""
import pathlib, evo.repo
pathlib.Path('/proc/sys/user/max_inotify_watches').write_text('3')
workspace = evo.repo.Workspace(pathlib.Path('source'), pathlib.Path('work'), {{}})
workspace.checkout({{}})
for path in {list(FILES)}:
    (workspace.root / path).write_text('junk')
workspace.checkout({{}})
"""
    write(tmp_path / "source", FILES)
    subprocess.run(["unshare", "-Ur", sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert tree(tmp_path / "work") == FILES


def test_the_work_of_a_checkout_does_not_grow_with_the_repository(tmp_path):
    def calls(extra):
        source = write(tmp_path / f"source{extra}", FILES | {f"pkg/{n}.py": "" for n in range(extra)})
        workspace, made = Workspace(source, tmp_path / f"work{extra}", {}), []
        workspace.checkout({"pkg/a.py": "", "new/c.py": ""})
        shell("touch pkg/b.py pkg/junk", workspace.root)
        sys.setprofile(lambda *_: made.append(1))
        workspace.checkout({"pkg/b.py": ""})
        sys.setprofile(None)
        return len(made)

    assert calls(500) < 1.1 * calls(1)


STEPS = strategies.tuples(
    strategies.sampled_from(
        ["rm -rf {0}", "mv -T {0} {1}", "ln -fT {0} {1}", "ln -sfT {0} {1}", "echo > {0}", "mkdir -p {0}"]
    ),
    *[strategies.sampled_from([*FILES, "pkg", "data", "data/deep", "new", "new/c.py"])] * 2,
)
PATCHES = strategies.dictionaries(
    strategies.sampled_from([*FILES, "new/c.py", "data/deep/x/y"]), strategies.sampled_from([None, "1", "2"])
)


@settings(max_examples=25)
@given(strategies.lists(strategies.tuples(strategies.lists(STEPS, max_size=4), PATCHES), max_size=4))
def test_after_any_history_a_workspace_equals_a_new_one(history):
    with scratch_folder() as folder:
        source = write(folder / "source", FILES)
        used = Workspace(source, folder / "used", {})
        used.checkout({})
        for turn, (steps, changes) in enumerate(history):
            shell("".join(f"{step.format(*paths)}; " for step, *paths in steps) + "true", used.root)
            new = Workspace(source, folder / str(turn), {})
            used.checkout(changes)
            new.checkout(changes)
            assert state(used.root) == state(new.root)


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
