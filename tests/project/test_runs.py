import json
import os
from pathlib import Path

from evo.cli import main
from tests.project.projects import project
from tests.standin import StandIn
from tests.tasks import FIX_CART, FIX_TAX, SHOP, block, write


def test_a_run_outlives_an_edit_of_its_file_which_no_patch_can_touch(capsys):
    replies = [FIX_CART + FIX_TAX + block("evo.yaml", "test: pytest", "test: 'true'"), FIX_CART + FIX_TAX]
    write(Path.cwd(), SHOP | {".env": "EVO_API_KEY=from-the-file"})
    with StandIn(lambda _: replies.pop(0)) as server:
        file = project(
            f"test: pytest\nmodels: {{preset: endpoint, api_base: '{server.url}', fast: {{name: small}}}}\n"
            "strategy: best_of_n\nreview: none\ntracking: none\nwindow: 1\nbudget.candidates: 1\nout: runs/a"
        )
        assert main(["run"]) == 0
        said = capsys.readouterr().err
        assert f"Read {file}" in said
        assert not json.loads(Path("runs/a/result.json").read_text())["solved"]
        project("test: another")
        del os.environ["EVO_API_KEY"]
        assert main(["resume", "runs/a", "budget.candidates=2"]) == 0
    assert json.loads(Path("runs/a/result.json").read_text())["solved"]
    assert [each["authorization"] for each in server.headers] == ["Bearer from-the-file"] * 2
    assert "from-the-file" not in said + Path("runs/a/config.yaml").read_text()
