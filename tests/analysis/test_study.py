import json
import pickle
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import evo
from evo.analysis import digest
from evo.cli.main import main
from evo.core.errors import InputError
from tests.analysis.real import run_without_plots
from tests.standin import StandIn
from tests.tasks import FIX_CART, FIX_TAX, SHOP, endpoint, write


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """A priced run that solves the task in two steps, and one that never does."""
    root = tmp_path_factory.mktemp("study")
    keys = {"task": write(root / "shop", SHOP), "window": 1, "budget": {"candidates": 3}}
    replies = iter(["No edit.", FIX_CART, FIX_TAX, *["No edit."] * 3])
    with StandIn(lambda _: next(replies)) as server:
        greedy = [*endpoint(server), "strategy.greed=1", "strategy.operators=[edit]"]
        return [
            run(*greedy, f"strategy.islands={n}", **keys, out=root / f"runs/{n}")
            for n, run in ((1, evo.run), (2, run_without_plots))
        ]


def test_frames_hold_each_run_generation_and_proposal(results):
    study = evo.load(results[0].folder.parent)
    assert study.runs["solved"].tolist() == [True, False]
    assert study.runs["strategy.islands"].tolist() == [1, 2]
    generations = study.generations[study.generations["run"] == str(results[0].folder)]
    assert generations["tests_passed"].tolist() == [1, 1, 2, 3]
    assert generations["usd"].iloc[-1] == pytest.approx(results[0].spent.usd)
    assert generations["qd_score"].is_monotonic_increasing
    assert study.candidates["outcome"].tolist()[:3] == ["refused", "judged", "judged"]


def test_a_real_run_says_what_each_stage_and_its_solution_cost(results):
    study = evo.load(results[0].folder.parent)
    assert study.runs["setting"].tolist() == ["evolve, islands=1", "evolve, islands=2"]
    assert study.runs["usd_to_solve"][0] == pytest.approx(results[0].spent.usd)
    stages = study.only(accepted=True).stages.set_index("stage")
    assert stages["reached"].to_dict() == {"apply": 3} | dict.fromkeys(stages.index[1:], 2)
    assert 0 < stages["seconds"]["tests"] < results[0].spent.seconds


def test_the_report_holds_the_verdict_the_patch_and_three_plots(results):
    folder = results[0].folder
    report = (folder / "report.md").read_text()
    assert "Solved: 3 of 3" in report
    assert "+        amount += price" in report
    for name in ("fitness", "cost", "archive"):
        assert f"({name}.png)" in report
        assert (folder / f"{name}.png").read_bytes().startswith(b"\x89PNG")


def test_the_command_reports_on_one_run_and_keeps_its_patch(results, capsys):
    shutil.copytree(results[0].folder, "run")
    assert main(["report", "run", "--json"]) == 0
    (group,) = json.loads(capsys.readouterr().out)["groups"]
    assert (group["runs"], group["solve_rate"], group["solve_rate_ci"]) == (1, 1, pytest.approx([0.025, 1]))
    assert "+        amount += price" in Path("run/report.html").read_text()
    assert "(lineage.png)" in Path("run/report.md").read_text()


def test_a_report_without_plots_loads_no_heavy_library_and_leaves_a_digest(results):
    folder = shutil.copytree(
        results[0].folder, Path("run"), ignore=shutil.ignore_patterns("digest*", "report*")
    )
    script = f"""
import pickle, sys
from evo.analysis.report import write_report
write_report(pickle.loads({pickle.dumps(replace(results[0], folder=folder))}), plots=False)
print(*sys.modules.keys() & {{"pandas", "matplotlib", "scipy"}})"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
    assert "| edit | " in (folder / "report.md").read_text()
    assert digest.stored(folder).run["status"] == "finished"


def test_a_wrong_column_or_folder_is_named(results, tmp_path):
    with pytest.raises(InputError, match="Did you mean 'task'"):
        evo.load(results[0].folder).only(tasks="shop")
    with pytest.raises(InputError, match="no run in"):
        evo.load(tmp_path)
    with pytest.raises(InputError, match="no run in ~nobody-here"):
        evo.load("~nobody-here")
