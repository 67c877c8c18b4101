"""Repositories, and runs on them whose search is skipped."""

import shutil
import subprocess
import sys
import sysconfig
import uuid
import venv
from contextlib import closing
from pathlib import Path

import yaml

from evo.core.candidate import Candidate, decode
from evo.evaluation import Criteria
from evo.evaluation.bench import Timeouts
from evo.journal import Journal
from evo.journal.records import Best, Ending, Finalist, Header
from evo.repo import Snapshot, export_patch, scratch_folder
from tests.tasks import write

CALC = '"""Sums."""\n\n\ndef add(a, b):\n    return a - b\n\n\ndef double(a):\n    return 2 * a\n'
TESTS = """\
from calc import add, double

def test_add():
    assert add(2, 3) == 5

def test_double():
    assert double(2) == 4
"""
CODE = {"calc.py": CALC, "test_calc.py": TESTS, "notes.txt": "one\n"}
FIX = {"calc.py": ("a - b", "a + b")}
FIXED = CALC.replace("a - b", "a + b")


def git(*arguments):
    return decode(subprocess.run(["git", *map(str, arguments)], capture_output=True, check=True).stdout)


def commit(files):
    write(Path.cwd(), files)
    git("add", "--", *files)
    git("commit", "-qm", "Work")


def changed(branch, since="main"):
    return git("diff", "--name-only", since, branch).split()


def state():
    """Every byte of the user's files, index, stash and HEAD."""
    git_own = [Path(".git", name) for name in ("index", "HEAD", "refs/stash", "refs/heads/main")]
    files = [path for path in Path().rglob("*") if path.parts[0] not in (".git", "runs", ".venv")]
    return {path: path.read_bytes() for path in (*files, *git_own) if path.is_file()}


def own_venv(repo):
    """Give `repo` a .venv, and return its site-packages. It has pytest alone, since plug-ins load slowly."""
    venv.create(repo / ".venv", symlinks=True)
    site = repo / f".venv/lib/python3.{sys.version_info.minor}/site-packages"
    for name in ("pytest", "_pytest", "py.py", "pluggy", "iniconfig", "packaging", "pygments"):
        source = Path(sysconfig.get_path("purelib"), name)
        (shutil.copytree if source.is_dir() else shutil.copy2)(source, site / name)
    return site


def ran(
    *finalists,
    task=".",
    goal=None,
    solved=True,
    written=None,
    targets=("test_calc.py::test_add",),
    also=(),
    error=None,
):
    """The folder of a run on the files as they are. A change is a text, `None`, or (old, new)."""
    folder = Path("runs", uuid.uuid4().hex).absolute()
    config = {"task": str(Path(task).resolve()), "goal": goal, "test": None, "sandbox": "auto"}
    write(folder, {".gitignore": "*\n", "config.yaml": yaml.safe_dump(config)})
    with scratch_folder() as scratch:
        snapshot = Snapshot(Path(task), scratch / "snapshot")

        def patch(changes):
            texts = {k: snapshot[k].replace(*v) if isinstance(v, tuple) else v for k, v in changes.items()}
            return export_patch(snapshot, Candidate(snapshot, texts))

        patches = {f"finalists/c{number}.patch": patch(each) for number, each in enumerate(finalists)}
        write(folder, {**patches, "best.patch": patch(finalists[0]), "tests.patch": patch(written or {})})
    people = tuple(Finalist(f"c{number}", (f"model{number}",), 2, None) for number in range(len(finalists)))
    best, reason = Best("c0", 1.0, 2, 2, None, ()), "solved" if solved else "candidates"
    ending = Ending(
        "error" if error else reason,
        solved,
        None,
        best,
        "none",
        (),
        (),
        error,
        {},
        people,
        None,
        written and (*written,),
    )
    header = Header(1, folder.name, "calc", "evolve", "scripted", 0, {}, {})
    with closing(Journal(folder)) as journal:
        for number, record in enumerate(
            [header, Criteria(Timeouts(9, 9), targets=frozenset(targets)), *also, ending]
        ):
            journal.append("somewhere", str(number), record)
    return folder
