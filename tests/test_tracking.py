import subprocess
from pathlib import Path

import evo
from evo.tracking import tracking_uri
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


def test_a_broken_store_costs_a_warning_and_not_the_run(tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "nonsense://store")
    keys = [f"task={write(tmp_path, SHOP)}", "budget.candidates=0", "out=run"]
    assert subprocess.run(command("run", *keys), check=False).returncode == 0
    assert "MLflow did not get this run" in capfd.readouterr().err
    assert Path("run/result.json").exists()
