import json
from pathlib import Path

from tests.project.projects import project
from tests.standin import StandIn
from tests.tasks import FIX_CART, FIX_TAX, SHOP, block, evo_command, write


def test_a_run_outlives_an_edit_of_its_file_which_no_patch_can_touch():
    replies = [FIX_CART + FIX_TAX + block("evo.yaml", "test: pytest", "test: 'true'"), FIX_CART + FIX_TAX]
    write(Path.cwd(), SHOP | {".env": "EVO_API_KEY=from-the-file"})
    with StandIn(lambda _: replies.pop(0)) as server:
        file = project(
            f"test: pytest\nmodels: {{preset: endpoint, api_base: '{server.url}', fast: {{name: small}}}}\n"
            "strategy: best_of_n\nreview: none\ntracking: none\nwindow: 1\nbudget.candidates: 1\nout: runs/a"
        )
        first = evo_command("run")
        assert f"Read {file}" in first.stderr
        assert not json.loads(Path("runs/a/result.json").read_text())["solved"]
        project("test: another")
        second = evo_command("resume", "runs/a", "budget.candidates=2")
    assert json.loads(Path("runs/a/result.json").read_text())["solved"], second.stderr
    assert [each["authorization"] for each in server.headers] == ["Bearer from-the-file"] * 2
    assert "from-the-file" not in first.stderr + Path("runs/a/config.yaml").read_text()
