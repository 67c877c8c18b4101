import ast
import math
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.__main__ import advantage, cell
from benchmarks.peers import rows, work
from benchmarks.peers.tools import EVO, TOOLS
from benchmarks.peers.trial import TrialError

RATE, CALLS = rows.Figure("rate", ".1f"), rows.Figure("calls", "g", more_is_better=False)
GEPA, SHINKA = TOOLS["gepa"], TOOLS["shinka"]


def test_each_stamp_makes_new_code_and_the_file_stops_growing():
    calculator = work.calculator()
    model, programs = work.stamping(calculator), [calculator.program]
    for call in range(1, 21):
        programs.append(programs[-1].replace(*model(programs[-1], call)))
    assert len({ast.dump(ast.parse(program)) for program in programs}) == 21
    assert programs[-1].count("\n") == programs[0].count("\n") + 2


def test_evo_is_compared_with_the_best_peer():
    assert advantage(RATE, {EVO: 30, GEPA: 10, SHINKA: 5}) == "3.00"
    assert advantage(CALLS, {EVO: 40, GEPA: 20, SHINKA: math.inf}) == "0.50"
    assert advantage(CALLS, {EVO: rows.CAP / 2, GEPA: math.inf}) == "> 2.00"


def test_a_peer_that_failed_gives_evo_no_advantage():
    assert advantage(RATE, {EVO: 30, GEPA: math.nan, SHINKA: 5}) == ""
    assert cell(RATE, math.nan) == "FAILED"


def test_a_daemon_does_not_outlive_its_trial(tmp_path):
    script = """
import sys
from pathlib import Path
from benchmarks.peers.processes import running
folder = Path(sys.argv[1])
with running(["sh", "-c", "setsid sleep 60 & echo $! > pid"], folder) as process:
    process.wait()
    daemon = Path("/proc", (folder / "pid").read_text().strip())
    print(daemon.exists())
print(daemon.exists())
"""
    said = subprocess.check_output([sys.executable, "-c", script, tmp_path], cwd=Path(__file__).parents[2])
    assert said.split() == [b"True", b"False"]


@pytest.mark.external
def test_replies_that_a_tool_does_not_evaluate_give_no_rate(monkeypatch):
    stamping = work.stamping
    monkeypatch.setattr(work, "stamping", lambda *where: lambda code, _: stamping(*where)(code, 1))
    with pytest.raises(TrialError, match="did not evaluate each reply once"):
        rows.one_file(GEPA, 0.01)
