from pathlib import Path

import nbformat
import pytest

import evo
from evo.tracking.store import connect

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
SMALLER = '\nsuite, seeds = "python-recipes,python-subtitles", range(1)'

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name)


def assert_draws_without_complaint(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert any("image/png" in output.get("data", ()) for output in outputs)
    assert not [output for output in outputs if output.get("name") == "stderr"]


def assert_each_method_is_reported_and_logged(folder):
    runs, report = evo.load(folder / "runs/methods").runs, (folder / "runs/methods/report.md").read_text()
    assert (set(runs["status"]), runs["strategy"].nunique()) == ({"finished"}, 8)
    client, experiment = connect(f"sqlite:///{folder}/mlflow.db")
    logged = [
        each.info.run_name for each in client.search_runs([experiment]) if "fitness" in each.data.metrics
    ]
    for strategy in set(runs["strategy"]):
        assert f"| {strategy}" in report.replace("\\_", "_")
        assert any(f"-{strategy}-" in name for name in logged)


@each_notebook
def test_a_notebook_is_stored_with_its_pictures(path):
    assert_draws_without_complaint(nbformat.read(path, as_version=4))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One for all, as in a clone: two of them share a study."""
    return tmp_path_factory.mktemp("notebooks")


@pytest.mark.external
@each_notebook
def test_a_notebook_runs_in_a_real_kernel_on_a_smaller_study(path, folder, monkeypatch):
    from nbclient import NotebookClient  # Slow to import, and `make test` has no use for it.

    monkeypatch.setenv("PYTHONPATH", str(path.parents[1]))  # One of them imports from benchmarks/.
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        cell.source += SMALLER if "parameters" in cell.metadata.get("tags", ()) else ""
    client = NotebookClient(notebook, timeout=600, resources={"metadata": {"path": folder}})
    assert_draws_without_complaint(client.execute())
    if "eight_methods" in path.name:
        assert_each_method_is_reported_and_logged(folder)
