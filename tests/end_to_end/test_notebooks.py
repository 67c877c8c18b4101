from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
SMALLER = '\nsuite, seeds = "python-recipes,python-subtitles", range(1)'

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name)


def assert_draws_without_complaint(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert any("image/png" in output.get("data", ()) for output in outputs)
    assert not [output for output in outputs if output.get("name") == "stderr"]


@each_notebook
def test_a_notebook_is_stored_with_its_pictures(path):
    assert_draws_without_complaint(nbformat.read(path, as_version=4))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One for all, as in a clone: two of them share a study."""
    return tmp_path_factory.mktemp("notebooks")


@pytest.mark.external
@each_notebook
def test_a_notebook_runs_in_a_real_kernel_on_a_smaller_study(path, folder):
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        cell.source += SMALLER if "parameters" in cell.metadata.get("tags", ()) else ""
    client = NotebookClient(notebook, timeout=600, resources={"metadata": {"path": folder}})
    assert_draws_without_complaint(client.execute())
