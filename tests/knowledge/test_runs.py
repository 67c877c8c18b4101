"""Whole runs, with the real embedding model and a writer that mends the tax only if it is told the rule."""

import os
import shutil
from pathlib import Path

import pytest

import evo
from evo.core.errors import InputError
from tests.knowledge.stores import PASSWORD
from tests.standin import StandIn
from tests.tasks import FIX_TAX, SHOP, endpoint, evo_command, prompt, task_folder, write

pytestmark = pytest.mark.external

RULE = "Sales tax is added on top of the amount, at the given rate."
DOCS = {f"ops/{number}.md": f"# Depot {number}\n\n{'Vans leave at dawn. ' * 30}" for number in range(9)}
DOCS["rules/money.md"] = f"# Money\n\n{RULE}\n"


@pytest.fixture
def keys(tmp_path):
    task = task_folder(tmp_path / "shop", {path: text for path, text in SHOP.items() if "cart" not in path})
    write(Path("docs"), DOCS)
    with StandIn(lambda request: FIX_TAX if RULE in prompt(request) else "No idea.") as server:
        yield [f"task={task}", *endpoint(server), "strategy=best_of_n", "window=1"]


def test_a_run_is_told_the_rule_cites_it_and_resumes_with_no_store(keys, postgres):
    keys += ["knowledge=docs", f"retrieval.store={postgres}", "out=run"]
    assert not evo.run(*keys[:-3], "budget.candidates=1").solved
    assert not evo.run(*keys, "budget.candidates=0").solved
    moved = shutil.move("docs", "moved")
    no_store = {"PGPASSWORD": "wrong", "HF_HOME": os.environ["XDG_CACHE_HOME"], "HF_HUB_OFFLINE": "1"}
    done = evo_command("resume", "run", "budget.candidates=1", f"knowledge={moved}", env=no_store)
    assert "Solved" in done.stdout, done.stderr
    assert "rules/money.md:1-3" in done.stdout.partition("Sources:")[2]
    assert "rules/money.md:1-3" in Path("run/report.md").read_text().partition("## Sources")[2]
    assert not any(PASSWORD.encode() in each.read_bytes() for each in Path("run").rglob("*.*"))

    write(Path(moved), {"rules/money.md": "Changed."})
    assert "differs in: knowledge" in evo_command("resume", "run").stderr


def test_a_sweep_shares_the_embedded_index_and_compares_with_none(keys):
    done = evo_command(
        "run",
        "-m",
        *keys,
        "knowledge=null,docs",
        "seed=0,1",
        "budget.candidates=1",
        "sweep.jobs=2",
        "out=sweep",
    )
    assert done.returncode == 0, done.stderr
    runs = evo.load("sweep").runs
    assert sorted(runs.groupby("label").solved.sum()) == [0, 2]


def test_the_offline_engine_refuses_documents(tmp_path):
    with pytest.raises(InputError, match="knowledge has no effect with the offline engine"):
        evo.run(knowledge=tmp_path)
