import ast
import os
import shutil
import sys
import textwrap
import venv
from pathlib import Path

import pytest

from evo.sandbox.inside import FOLDER
from tests.sandbox.boxes import every_kind, run, run_code, run_module

PROGRAMS = [
    "import os, sys; print(__name__, __spec__.name, sys.argv, sys.path, os.getcwd(), hash('a'))",
    "import os; print(os.environ['EXTRA'], sorted(os.listdir('/dev/fd')))",
    "import sys; print(repr(sys.stdin.read()), sys.stdout.seekable(), sys.stdout.encoding)",
    "import signal; print([signal.getsignal(n) for n in range(1, 32)], signal.set_wakeup_fd(-1))",
    "import sys; print([name for name in sys.modules if 'evo' in name])",
    "def f(): raise ValueError('no')\nf()",
    "raise SystemExit('message')",
    "raise SystemExit(258)",
    "def (",
    """
    import atexit, threading, time
    atexit.register(print, "at exit")
    threading.Thread(target=lambda: (time.sleep(0.05), print("thread"))).start()
    threading.Thread(target=time.sleep, args=[60], daemon=True).start()
    """,
    "left_open = open(1, 'w', closefd=False); left_open.write('never flushed')",
    "import ctypes; ctypes.CDLL(None).printf(b'from C')",
]
WAS_PRELOADED = "import sys; print('colorsys' in sys.modules)"


def assert_warm_equals_cold(box, python, programs):
    env = {"PYTHONPATH": "src:/absent", "EXTRA": "given"}
    for number, program in enumerate(programs):
        (box.profile.root / f"case{number}.py").write_text(textwrap.dedent(program))
        warm = run_module(box, f"case{number}", "a b", env=env)
        cold = run(box, python, "-m", f"case{number}", "a b", env=env)
        assert (warm.status, warm.output) == (cold.status, cold.output), program
    assert run_code(box, WAS_PRELOADED, env=env).output == "True\n"


@every_kind
def test_a_warm_run_does_what_a_cold_one_does(make_box):
    box = make_box(preload=["absent", "this", "colorsys", "threading"])
    assert_warm_equals_cold(box, sys.executable, PROGRAMS)
    assert "No module named absent" in run_module(box, "absent").output


@every_kind
@pytest.mark.external
def test_so_it_does_in_every_interpreter_at_hand(make_box):
    versions = [f"3.{minor}" for minor in range(8, 14)]
    found = [shutil.which(f"python{version}", path=os.defpath) for version in versions]
    found += [
        path for version in versions for path in Path.home().glob(f".pyenv/versions/{version}.*/bin/python")
    ]
    for python in filter(None, [sys.executable, *found]):
        assert_warm_equals_cold(make_box(python=Path(python), preload=["colorsys"]), python, PROGRAMS)


def test_the_server_is_written_for_python_3_8_and_its_standard_library():
    nodes = [
        node
        for file in FOLDER.glob("*.py")
        for node in ast.walk(ast.parse(file.read_text(), feature_version=(3, 8)))
    ]
    imported = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    imported |= {node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level}
    assert {name.partition(".")[0] for name in imported} < sys.stdlib_module_names


@every_kind
def test_runs_share_no_state(make_box):
    box = make_box(preload=["colorsys", "random", "numpy.random"])
    code = """
        import colorsys, numpy, random
        print(hasattr(colorsys, "mark"), random.random(), numpy.random.random())
        colorsys.mark = True
    """
    first, second = (run_code(box, code).output.split() for _ in range(2))
    assert first[0] == second[0] == "False"
    assert first[1] != second[1]
    assert first[2] != second[2]


@every_kind
@pytest.mark.parametrize("path", ["colorsys.py", "src/colorsys/__init__.py", "src/json.py"])
def test_the_projects_own_module_wins_over_a_preloaded_one(make_box, write, path):
    box = make_box(preload=["colorsys"], env={"PYTHONPATH": "src"})
    name = path.removeprefix("src/").split("/")[0].removesuffix(".py")
    for version in ("1", "22"):
        write(f"root/{path}", f"version = {version}")
        assert run_code(box, f"import {name}; print({name}.version)").output == f"{version}\n"


@every_kind
def test_settings_that_python_reads_at_its_start_take_effect(box):
    assert run_code(box, "print(__debug__)", env={"PYTHONOPTIMIZE": "1"}).output == "False\n"


@every_kind
def test_preloading_sees_the_path_but_not_the_workspace(make_box, write, tmp_path):
    venv.create(tmp_path / "venv", symlinks=True)
    [packages] = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "editable.pth").write_text(str(write("root/src/project.py", "").parent))
    plugins = write("plugins/plugin.py", "").parent
    box = make_box(
        python=tmp_path / "venv/bin/python",
        preload=["plugin", "project"],
        readable=(plugins,),
        env={"PYTHONPATH": str(plugins)},
    )
    code = "import sys; print('plugin' in sys.modules, 'project' in sys.modules); import project"
    assert run_code(box, code).output == "True False\n"


@every_kind
def test_workspace_code_that_a_preloaded_module_pulls_in_is_not_kept(make_box, write):
    project = write("root/src/project.py", "version = 1")
    plugin = write(
        "plugins/plugin.py", f"import sys; sys.path.append({str(project.parent)!r}); import project"
    )
    box = make_box(preload=["plugin"], readable=(plugin.parent,), env={"PYTHONPATH": str(plugin.parent)})
    run_code(box, "")
    project.write_text("version = 22")
    assert run_code(box, "import plugin; print(plugin.project.version)").output == "22\n"
