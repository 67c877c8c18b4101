"""evo as a user gets it: installed elsewhere, and run in an empty folder."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.external
def test_a_wheel_built_from_the_sdist_runs_the_default_task_in_an_empty_folder(tmp_path):
    uv = shutil.which("uv", path=os.pathsep.join([os.environ["PATH"], str(ROOT / ".uv/bin")]))
    subprocess.run([uv, "build", "--quiet", "--out-dir", tmp_path, ROOT], check=True)
    subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, tmp_path / "venv"], check=True)
    pins = tmp_path / "pins.txt"
    subprocess.run(
        [uv, "export", "--quiet", "--frozen", "--no-hashes", "--no-emit-project", "-o", pins],
        cwd=ROOT,
        check=True,
    )
    install = [uv, "pip", "install", "--quiet", "--python", tmp_path / "venv", "--constraint", pins]
    subprocess.run([*install, *tmp_path.glob("*.whl")], check=True)

    evo = tmp_path / "venv/bin/evo"
    subprocess.run([evo, "run", "out=run"], check=True)
    assert json.loads(Path("run/result.json").read_text())["hidden_passed"] is True
    assert Path("mlflow.db").exists()
    subprocess.run([evo, "run", "experiment=archive", "--cfg", "job"], check=True)
    subprocess.run(
        [evo, "run", "task=typescript-feature", "budget.candidates=0", "tracking=none"], check=True
    )
