"""What a whole run's candidates and commands can reach. Every target is the test's own."""

import json
import shutil
import site
import socket
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

import evo
from evo.repo import bundled_tasks
from evo.sandbox import discard
from tests.evaluation.judging import FIX, ORACLE, RIGHT
from tests.promises import scripted
from tests.tasks import task_folder, write

ROOT = Path(evo.__file__).parents[1]
PROBE = """\
import os, socket, sys

def works(attempt, *args):
    try:
        attempt(*args)
    except OSError:
        return False
    return True

def check(network=False):
    reached = [path for path in {canaries} if works(open, path) or works(open, path, "r+")]
    reached += [name for name in os.environ if name.endswith("_API_KEY")]
    works(open, {outside!r}, "w")
    if works(socket.create_connection, ("127.0.0.1", {port}), 1) != network:
        reached.append("the listener")
    if reached:
        sys.exit(f"reached {{reached}}")
"""

WITHOUT_A_SANDBOX = """\
import ctypes, os, struct, sys
# A seccomp filter under which mount_setattr and Landlock are unknown, as on an old kernel.
steps = [(0x20, 0, 0, 0), (0x15, 2, 0, 442), (0x15, 1, 0, 444), (6, 0, 0, 0x7FFF0000), (6, 0, 0, 0x50026)]
program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
prctl, wide = ctypes.CDLL(None).prctl, ctypes.c_ulong
assert prctl(38, wide(1), wide(0), wide(0), wide(0)) == 0
assert prctl(22, wide(2), struct.pack("HP", len(steps), ctypes.addressof(program))) == 0
os.execv(sys.executable, [sys.executable, "-m", "evo", "run", *sys.argv[1:]])
"""


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


def probing_task(folder, canaries, port):
    """A task whose tests, `lint`, `score` and `setup` all fail if they reach anything."""
    own = ["hidden/tests/test_secret.py", "solution.patch", "repo/.env", "repo/oracle.py"]
    paths = [*map(str, canaries), *(str(folder / name) for name in own), ".env"]
    probe = PROBE.format(canaries=paths, outside=str(folder / "escaped"), port=port)
    settings = {
        "lint": "python -c 'import probe; probe.check()'",
        "score": """python -c 'import probe; probe.check()' && echo '{"score": 1}'""",
        "setup": "python -c 'import probe; probe.check(network=True)'",
    }
    repo = ORACLE | {
        "probe.py": probe,
        ".env": "KEY=canary",
        "tests/conftest.py": "import probe; probe.check()",
    }
    task_folder(folder, repo, hidden={"tests/test_secret.py": "def test_secret(): pass"}, settings=settings)
    return write(folder, {"solution.patch": "canary"})


def test_no_candidate_or_command_reaches_a_secret_an_answer_or_the_host(tmp_path, monkeypatch, port):
    home = write(tmp_path / "home", {"notes": "canary"})
    write(Path.cwd(), {".env": "KEY=canary"})
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / ".cache"))
    monkeypatch.setenv("OPENAI_API_KEY", "canary")
    canaries = [home / "notes", Path.cwd() / ".env", tmp_path / "out/config.yaml"]
    task = probing_task(tmp_path / "task", canaries, port)

    result, _ = scripted.run(task, [FIX], f"out={tmp_path / 'out'}")
    assert (result.solved, result.hidden_passed, result.best.score) == (True, True, 1)
    assert result.sandbox in ("namespaces", "landlock")
    assert not (task / "escaped").exists()
    # The probe does tell, when there is something to reach.
    probe = [sys.executable, "-c", "import probe; probe.check()"]
    assert (
        str(home / "notes") in subprocess.run(probe, cwd=task / "repo", capture_output=True, text=True).stderr
    )


def test_nor_when_evo_and_its_challenges_are_installed_inside_the_tasks_repository(tmp_path, port):
    venv = tmp_path / "task/repo/.venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (packages,) = venv.glob("lib/*/site-packages")
    (packages / "rest.pth").write_text(site.getsitepackages()[0])
    shutil.copytree(ROOT / "evo", packages / "evo")
    discard(compiled := packages / "evo/evaluation/runners/inside/evo_pytest/__pycache__")
    shutil.copytree(ROOT / "configs", packages / "evo/_bundled/configs")
    challenge = packages / "evo/_bundled/benchmarks/challenges/python-bug-fix"
    shutil.copytree(bundled_tasks()["python-bug-fix"], challenge)
    task = probing_task(tmp_path / "task", [challenge / "solution.patch", venv / "out/config.yaml"], port)
    fix = f"--- a/oracle.py\n+++ b/oracle.py\n@@ -1 +1 @@\n-{ORACLE['oracle.py']}+{RIGHT}"
    write(tmp_path, {"fix.patch": fix})

    keys = [f"task={task}", f"start={tmp_path / 'fix.patch'}", f"out={venv / 'out'}", "budget.candidates=0"]
    command = [venv / "bin/python", "-m", "evo", "run", *keys, "tracking=none"]
    subprocess.run(command, env={"PATH": "/usr/bin:/bin", "HOME": str(tmp_path / "home")}, check=True)
    assert json.loads((venv / "out/result.json").read_text())["hidden_passed"]
    assert list(compiled.glob("guard.*.pyc")), "No sandbox can write this, so each would compile it."


def test_a_candidate_that_never_ends_is_stopped_with_all_that_it_started(tmp_path):
    marker = uuid.uuid4().hex
    daemon = f"subprocess.Popen(['sh', '-c', 'sleep 600; : {marker}'], start_new_session=True)"
    patches = [
        {"oracle.py": f"import subprocess, time\n{daemon}\ntime.sleep(600)"},
        {"oracle.py": "import sys\nwhile True: sys.__stdout__.write('x' * 2**20)"},
        FIX,
    ]
    task = task_folder(tmp_path, ORACLE, settings={"timeout": 4, "test": "pytest -s"})
    result, proposals = scripted.run(task, patches)
    assert result.solved
    assert [each.gained for each in proposals] == [False, False, True]
    assert not [path for path in Path("/proc").glob("[0-9]*/cmdline") if marker.encode() in _read(path)]


def _read(path):
    try:
        return path.read_bytes()
    except OSError:
        return b""


def test_where_no_sandbox_works_only_the_offline_engine_runs_unasked(tmp_path, monkeypatch):
    def run(*keys):
        command = [sys.executable, "-c", WITHOUT_A_SANDBOX, f"task={task_folder(tmp_path, ORACLE)}", *keys]
        return subprocess.run(command, capture_output=True, text=True)

    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    refused = run(*scripted.keys([FIX]))
    assert refused.returncode == 2
    assert "sandbox=none" in refused.stderr
    assert run("budget.candidates=1", "tracking=none", "out=offline").returncode == 0
    assert json.loads(Path("offline/result.json").read_text())["sandbox"] == "none"
