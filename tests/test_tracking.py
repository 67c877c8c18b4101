import subprocess
from pathlib import Path

import pytest

import evo
from evo.cli import main
from evo.tracking import store, tracking_uri
from tests.mlflow_server import mlflow_server
from tests.tasks import SHOP, command, write


def stored():
    from mlflow import MlflowClient

    client = MlflowClient(tracking_uri())
    return client, client.search_runs([client.get_experiment_by_name("evo").experiment_id])


def test_mlflow_gets_the_keys_each_generation_and_the_files_once_across_a_resume(tmp_path):
    goal = "Mend it. " * 1000
    first = evo.run(task=write(tmp_path, SHOP), goal=goal, window=1, budget={"candidates": 1})
    result = evo.resume(first.folder, budget={"candidates": 200})
    evo.resume(first.folder)
    client, (run,) = stored()
    generations = evo.load(result.folder).generations
    for metric in ("fitness", "coverage", "qd_score", "usd", "candidates"):
        history = sorted(
            (each.step, each.value) for each in client.get_metric_history(run.info.run_id, metric)
        )
        assert history == list(zip(generations["generation"], generations[metric], strict=True))
    assert (run.info.status, run.data.metrics["solved"], run.data.tags["stop_reason"]) == (
        "FINISHED",
        1,
        "solved",
    )
    assert (run.data.params["strategy.islands"], run.data.params["seed"]) == ("1", "0")
    files = Path(client.download_artifacts(run.info.run_id, "", str(tmp_path.parent)))
    assert (files / "best.patch").read_text() == result.patch
    assert (files / "archive.png").exists()
    assert (files / "config.yaml").read_text().count("Mend") == 1000


def test_runs_that_start_at_once_share_one_new_store(tmp_path):
    keys = [f"task={write(tmp_path, SHOP)}", "budget.candidates=0"]
    processes = [
        subprocess.Popen(command("run", *keys, f"seed={seed}"), stdout=subprocess.DEVNULL) for seed in (0, 1)
    ]
    assert [process.wait() for process in processes] == [0, 0]
    assert [run.info.status for run in stored()[1]] == ["FINISHED"] * 2


def test_a_broken_store_costs_a_warning_and_not_the_run(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "nonsense://store")
    keys = [f"task={write(tmp_path, SHOP)}", "budget.candidates=0", "out=run"]
    assert main(["run", *keys]) == 0
    assert "MLflow did not get this run" in capsys.readouterr().err
    assert Path("run/result.json").exists()


def test_a_new_store_is_hidden_from_git_and_changes_no_file_of_the_project(monkeypatch):
    subprocess.run(["git", "init", "-q"], check=True)
    write(Path(), {".git/info/exclude": "mine", "deep/mine": "", "deep/mlruns/.gitignore": "*\n# Mine.\n"})
    monkeypatch.chdir("deep")
    store.connect(tracking_uri())
    assert Path("mlflow.db").exists()
    assert subprocess.check_output(["git", "status", "--porcelain"]) == b""
    assert "Mine." in Path("mlruns/.gitignore").read_text()


def nested():
    """The sweep's own run, and the seeds of its finished children."""
    runs = stored()[1]
    (parent,) = [run for run in runs if "mlflow.parentRunId" not in run.data.tags]
    children = [run for run in runs if run.data.tags.get("mlflow.parentRunId") == parent.info.run_id]
    assert {run.info.status for run in runs} == {"FINISHED"}
    return parent, sorted(run.data.params["seed"] for run in children)


def test_a_sweeps_runs_are_nested_once_each_also_those_that_were_done_untracked(tmp_path):
    keys = {"task": write(tmp_path, SHOP), "budget": {"candidates": 0}, "sweep": {"jobs": 1}}
    evo.sweep(**keys, seed=0, tracking="none")
    evo.sweep(**keys, seed=[0, 1])
    evo.sweep(**keys, seed=[0, 1])
    parent, seeds = nested()
    assert seeds == ["0", "1"]
    assert "report.html" in [each.path for each in stored()[0].list_artifacts(parent.info.run_id)]


@pytest.mark.external
def test_a_sweep_is_nested_on_an_mlflow_server(tmp_path, monkeypatch):
    with mlflow_server() as url:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", url)
        keys = {"task": write(tmp_path, SHOP), "budget": {"candidates": 1}}
        evo.sweep(**keys, seed=[0, 1])
        evo.sweep(**keys, seed=[0, 1, 2])
        assert nested()[1] == ["0", "1", "2"]
