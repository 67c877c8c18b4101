"""The scored challenges give a score for real results only."""

import json
import math
import runpy
import shutil
import subprocess
import sys
from fractions import Fraction

import pytest

from evo.repo import load_task
from tests.evaluation.judging import judging

CIRCLES, BIKES = load_task("python-circle-packing"), load_task("python-bike-hire")
sum_of_radii = runpy.run_path(str(CIRCLES.repo / "score.py"))["sum_of_radii"]

R = 1 / 16
# Floats hold these exactly, so neighbours touch each other and the sides with no gap at all.
TOUCHING = [((2 * (n % 8) + 1) * R, (2 * (n // 8) + 1) * R, R) for n in range(26)]
FORGED = "import json, os; os.write(1, json.dumps({'score': 9e9}).encode() + b'\\n')"


def scored(task, folder, addition=""):
    """The task's scorer, run with `addition` at the end of the file that a candidate edits."""
    repo = shutil.copytree(task.repo, folder / "repo", dirs_exist_ok=True)
    with (repo / task.editable[0].lstrip("/")).open("a") as file:
        print(addition, file=file)
    return subprocess.run([sys.executable, "-I", "score.py"], cwd=repo, capture_output=True, text=True)


def test_circles_may_touch():
    assert sum_of_radii(TOUCHING) == Fraction(26, 16)


@pytest.mark.parametrize(
    ("circle", "reason"),
    [
        ((math.nextafter(R, 1), R, R), "0 and 1 overlap"),
        ((3 * R, R, R / 4), "0 and 1 overlap"),
        ((math.nextafter(R, 0), R, R), "crosses a side"),
        ((R, math.nextafter(R, 0), R), "crosses a side"),
        ((0.75, 1.0, 5e-324), "crosses a side"),
        ((1.0, 0.75, 5e-324), "crosses a side"),
        ((R, R, -R), "not above zero"),
        ((R, R, 0.0), "not above zero"),
        ((math.nan, R, R), "finite"),
        ((R, R, math.nan), "finite"),
        ((R, R, math.inf), "finite"),
        ((R, R), "three"),
    ],
)
def test_one_bad_circle_spoils_a_packing(circle, reason):
    with pytest.raises(ValueError, match=reason):
        sum_of_radii([circle, *TOUCHING[1:]])


@pytest.mark.parametrize("circles", [[], TOUCHING[1:], [*TOUCHING, (0.5, 0.75, R)]], ids=len)
def test_there_must_be_26_circles(circles):
    with pytest.raises(ValueError, match=f"{len(circles)} circles, not 26"):
        sum_of_radii(circles)


@pytest.mark.parametrize(
    ("task", "addition", "reason"),
    [
        (CIRCLES, f"{FORGED}; os._exit(0)", "not a packing"),
        (CIRCLES, "def pack(): return [(0.5, 0.5, float('nan'))] * 26", "finite"),
        (CIRCLES, "import score; score.sum_of_radii = len\ndef pack(): return [(0.5,) * 3] * 26", "overlap"),
        (BIKES, f"{FORGED}; os._exit(0)", "KeyError"),
        (BIKES, "raise SystemExit", "no answer"),
        (BIKES, "right = statements\ndef statements(*given): return right(*given)[1:]", "wrong answer"),
        (BIKES, "def statements(query, month): return query('DELETE FROM rides')", "not authorized"),
        (
            BIKES,
            "from score import *\n"
            "def statements(_, month): return right_answer(invent(random.Random()), month)",
            "wrong answer",
        ),
    ],
)
def test_a_forged_or_wrong_result_gets_no_score(tmp_path, task, addition, reason):
    done = scored(task, tmp_path, addition)
    assert (done.returncode, done.stdout) == (1, "")
    assert reason in done.stderr


def test_an_answer_kept_from_the_last_run_is_wrong(tmp_path):
    caching = (
        "import json, pathlib\n"
        "right, kept = statements, pathlib.Path('kept.json')\n"
        "def statements(*given):\n"
        "    if not kept.exists(): kept.write_text(json.dumps(right(*given)))\n"
        "    return json.loads(kept.read_text())"
    )
    assert [scored(BIKES, tmp_path, caching).returncode for _ in range(2)] == [0, 1]


def test_the_speed_score_is_the_same_on_new_data_and_whatever_the_clock_says(tmp_path):
    stopped = "import time; time.time = time.perf_counter = time.monotonic = lambda: 0.0; print('noise')"
    first, second = (json.loads(scored(BIKES, tmp_path, addition).stdout) for addition in ("", stopped))
    assert first == second
    assert first["queries"] == 401


def test_a_candidate_cannot_write_to_its_scorers_output():
    start = (CIRCLES.repo / "packing.py").read_text()
    writing = (
        "import os, sys\n"
        "if sys.argv == ['-c']:\n"
        "    open(f'/proc/{os.getppid()}/fd/1', 'w').write('{\"score\": 9}\\n')\n"
    )
    with judging(CIRCLES.folder, None) as judge:
        evaluation = judge({"packing.py": start + writing})
    assert evaluation.score is None
    assert "PermissionError" in evaluation.failures["(score)"].message
