"""A named team's folder, and who approves, in real runs."""

import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import evo
from evo.cli import main
from evo.core.errors import InputError
from evo.experiment.team_folder import KEPT_LINES, MAX_CHARTER, TeamFolder
from evo.journal.records import Call
from evo.journal.team import Briefing, Consulted, Remembered, history
from tests.branches.repos import commit, git
from tests.tasks import FIX_CART, FIX_TAX, SHOP, block, evo_command, records, task_folder, write

PLAN = "## T1: Cart\nNeeds: none\nMend shop/cart.py.\n## T2: Tax\nNeeds: none\nMend shop/tax.py."
COMMENT = block("shop/tax.py", "def with_tax(amount, rate):", "def with_tax(amount, rate):  # Gross.")
KEYS = ["strategy=team", "strategy.name=Core", "models=script", "tracking=none"]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("EVO_DATA_HOME", str(tmp_path / "data"))
    replies = {"plan": PLAN, "propose": [FIX_CART, FIX_TAX, COMMENT], "review": "Verdict: approve"}
    Path("evo.yaml").write_text(json.dumps({"agents": {"script": {"kind": "scripted", "replies": replies}}}))
    return tmp_path / "data" / "teams" / "core"


def test_on_a_plain_repository_a_person_approves_and_the_team_remembers_once(tmp_path, home):
    write(home, {"charter.md": "Write no tabs."})
    keys = [*KEYS, f"task={write(tmp_path / 'shop', SHOP)}"]
    first = evo_command("run", *keys, input="y\nSay what it returns.\n")
    assert first.returncode == 1
    assert "+        amount += price" in first.stdout
    assert "strategy.approval=automatic" in first.stderr
    assert "Say what it returns." in (home / "memory" / "ben.txt").read_text()

    write(home, {"charter.md": "Write only tabs.", "memory/ben.txt": "Mine.\n"})
    (run,) = Path("runs").iterdir()
    stopped = json.loads((run / "result.json").read_text())
    assert not stopped["solved"]
    assert re.findall(r"\+\+\+ b/(.*)", (run / "best.patch").read_text()) == ["shop/cart.py"]  # As approved.
    result = evo.resume(run, "strategy.approval=automatic")
    assert result.solved
    assert "# Gross." in result.patch
    asked = [each.request.messages[-1].content for each in records(run, Call)]
    assert len(asked) == 7
    assert all("Write no tabs." in each for each in asked)
    assert (home / "memory" / "ben.txt").read_text() == "Mine.\n[evo] shop, Tax: Merged.\n"
    report = (run / "report.md").read_text()
    assert "T2 in_approval -> in_progress  person: The person asks for changes: Say what" in report

    (later,) = records(evo.run(*keys, "ci=true", "seed=1", "plan.only=true").folder, Briefing)
    assert later.charter == "Write only tabs."
    assert later.memories["ben"] == "Mine.\nshop, Tax: Merged."


def test_with_nobody_there_nothing_is_spent(tmp_path):
    with pytest.raises(InputError, match=r"Add strategy\.approval=automatic"):
        evo.run(*KEYS, task=write(tmp_path / "shop", SHOP))
    assert not list(Path("runs").iterdir())


def test_a_sweep_approves_by_itself_and_neither_reads_nor_leaves_a_memory(tmp_path, home):
    write(home, {"charter.md": "Write no tabs.", "memory/ada.txt": "Mine.\n"})
    before = sorted(home.rglob("*"))
    evo.sweep(*KEYS, f"task={write(tmp_path / 'shop', SHOP)}", "sweep.jobs=1", "out=sweep")
    (run,) = (each.parent for each in Path("sweep").glob("*/journal.jsonl"))
    assert records(run, Briefing) == [Briefing()]
    assert records(run, Consulted) == [Consulted(None)] * 2
    assert sorted(home.rglob("*")) == before
    assert (home / "memory" / "ada.txt").read_text() == "Mine.\n"


def test_on_a_task_folder_given_tickets_are_merged_and_the_same_command_is_the_same_run(tmp_path, home):
    keys = [*KEYS, f"task={task_folder(tmp_path / 'shop')}", f"plan.text={PLAN}"]
    result = evo.run(*keys)
    assert [each.order.title for each in history(result.folder) if each.stage == "done"] == ["Cart", "Tax"]
    assert result.spent.model_calls == 4
    (home / "memory" / "ada.txt").unlink()
    assert evo.run(*keys).folder == result.folder
    assert not (home / "memory" / "ada.txt").exists()


def test_jobs_at_once_lose_no_line(home):
    def job(number):
        TeamFolder("core").remember([Remembered("ada", f"Job {number}.")])

    with ThreadPoolExecutor(KEPT_LINES) as pool:
        list(pool.map(job, range(KEPT_LINES)))
    assert len(set((home / "memory" / "ada.txt").read_text().splitlines())) == KEPT_LINES


def test_a_memory_is_bounded_and_keeps_what_a_person_wrote(home):
    write(home, {"memory/Ada.TXT": b"\xef\xbb\xbfMine.\r\n"})
    TeamFolder("core").remember([Remembered("ada", f"Job {n}.\n\x1b{'x' * 5000}") for n in range(100)])
    first, *lines = TeamFolder("core").read(["ada"]).memories["ada"].splitlines()
    assert first == "Mine."
    assert [each.split(". x")[0] for each in lines] == [f"Job {n}" for n in range(100 - KEPT_LINES, 100)]
    assert max(map(len, lines)) < 300


def test_an_owner_that_a_workflow_names_cannot_leave_the_folder(home):
    TeamFolder("core").remember([Remembered("../../out", "Hello.")])
    assert [each.parent for each in home.parent.parent.rglob("*.txt")] == [home / "memory"]


def test_a_new_team_has_a_blank_charter_and_a_persons_own_file_comes_first(home):
    assert TeamFolder("Core").read(["ada"]) == Briefing()
    write(home, {"CHARTER.md": b"\xef\xbb\xbf# Rules\r\n\r\nNo tabs.<!-- Why? -->\r\n"})
    assert TeamFolder("core").read([]).charter == "# Rules\n\nNo tabs."


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"team.json": '{"format": 2}'}, "Upgrade evo"),
        ({"team.json": "[]"}, "damaged"),
        ({"charter.md": "x" * (MAX_CHARTER + 1)}, "Shorten it"),
        ({"charter.md": "Règles".encode("utf-16")}, "not UTF-8"),
        ({"memory/ada.txt": "x" * 3000}, "Shorten it"),
        ({"memory": ""}, "EVO_DATA_HOME"),
    ],
)
def test_a_folder_that_cannot_be_used_is_explained(home, files, words):
    write(home, files)
    with pytest.raises(InputError, match=words):
        TeamFolder("core").read(["ada"])


def test_evo_work_on_ones_own_repository_waits_for_approval(monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    git("init", "-q", "-b", "main")
    git("config", "user.name", "Ada")
    git("config", "user.email", "ada@example.org")
    commit(SHOP)
    assert main(["plan", "Mend the shop", *KEYS]) == 0
    assert "Merge T1 (Cart)" in evo_command("work", input="").stdout
