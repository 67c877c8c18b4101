import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import evo
from evo.agents.tools.kit import ToolUse
from evo.analysis.cautions import cautions
from evo.analysis.labels import name_settings
from evo.analysis.report import write_report
from evo.analysis.reporting import pages
from evo.analysis.reporting.findings import Findings
from evo.analysis.result import Summary
from evo.core.model import Reply, Request
from evo.journal import Journal, read
from evo.journal.records import Call, Ending
from evo.tracking import Tracker, tracking_uri
from tests.analysis.made_up import make_run
from tests.analysis.real import run_without_plots
from tests.end_to_end.test_wishes import APP, BAD, FAILS, GOOD, HEALTH, LONGER, WISH
from tests.tasks import task_folder

PLAN_ONLY = {"steps": "", "stop": "planned", "keys": {"plan.only": True}}


def test_a_run_that_made_only_a_plan_is_in_no_solve_rate():
    make_run("runs/plan", **PLAN_ONLY)
    make_run("runs/plan-2", seed=1, **PLAN_ONLY)
    alone = evo.report("runs")
    assert json.loads(alone.to_json())["groups"] == []
    assert "Solve rate" not in Path("runs/report.md").read_text()
    make_run("runs/work")
    study = evo.load("runs")
    assert (study.runs["accepted"].tolist(), study.labels) == ([True], ("evolve, small",))
    assert len(study.plans.runs) == 2


def test_tokens_that_a_program_did_not_count_are_unknown():
    make_run("runs/model")
    journal = make_run("runs/agent", models="agent", price=None) / "journal.jsonl"
    text = journal.read_text().replace(
        '"input_tokens":60,"output_tokens":40', '"input_tokens":0,"output_tokens":0'
    )
    journal.write_text(text)
    study = evo.load("runs")
    agent = study.only(models="agent")
    for frame in (agent.runs, agent.tallies, agent.calls, agent.generations.tail(1)):
        assert frame[["tokens", "usd"]].isna().all(axis=None)
    findings = Findings.of(study, None, None)
    assert "rough measure" in findings.cautions[0].text
    tables = pages.tables(findings)
    assert [row[-2] for row in tables["settings"].cells] == ["unknown", "0.0200"]
    assert [each.heading for each in tables["budgets"].columns[1:]] == ["1 candidates", "2 candidates"]


CRITIC = {"roles.review": ["critic"], "agents.critic._target_": "CliAgent", "agents.critic.command": "c"}


@pytest.mark.parametrize(
    ("first", "second", "labels"),
    [
        ({"window": 8, "models.fast.price": 1}, {"models": "n", "window": 2}, ["evolve, m", "evolve, n"]),
        ({}, CRITIC, ["evolve", "evolve, reviewer=[critic]"]),
        (
            CRITIC,
            CRITIC | {"agents.critic.model": "big"},
            ["evolve, critic.model=null", "evolve, critic.model=big"],
        ),
    ],
)
def test_agents_and_roles_have_short_labels(first, second, labels):
    runs = [{"task": "a", "strategy": "evolve", "models": "m"} | keys for keys in (first, second)]
    assert [setting for _, setting in name_settings(runs)] == labels


@pytest.mark.parametrize("key", ["plan.text", "goal", "models.fast.command"])
def test_long_values_get_short_labels_that_differ(key):
    runs = [{"task": "a", "strategy": "evolve", "models": "m", key: "step\n" * 999 + end} for end in "12"]
    first, second = (setting for _, setting in name_settings(runs))
    assert first != second
    assert len(first) == len(second) < 60


def test_a_real_run_of_a_planned_and_reviewed_wish_shows_in_its_report_and_on_the_boards(tmp_path):
    hidden = {
        "tests/test_hidden.py": "import app\n\n\ndef test_it():\n    assert app.route('/health') == 200\n"
    }
    agents = {
        "sage": {"kind": "scripted", "replies": {"plan": "1. Add the <route>."}},
        "critic": {"kind": "scripted", "replies": {"review": [BAD, GOOD]}},
        "coder": {"kind": "scripted", "replies": {"propose": [HEALTH, LONGER], "reproduce": FAILS}},
    }
    result = run_without_plots(
        *("models=coder", "roles.plan=sage", "roles.review=critic", "window=2", "tracking=none"),
        task=task_folder(tmp_path / "app", APP, hidden=hidden),
        goal=WISH,
        budget={"candidates": 2},
        **{"+agents": agents},
    )
    page = (result.folder / "report.md").read_text()
    shown = ("## Plan, by sage", "1. Add the <route>.", '+    assert route("/health")', "patch is 1.00")
    assert [each for each in shown if each not in page] == []
    assert f"| {result.finalists[1].id} | critic | correctness 0.00" in page

    boards = evo.stats()
    tops = [
        frame[["name", "score"]].to_numpy().tolist()
        for frame in (boards.planners, boards.executors, boards.reviewers)
    ]
    assert tops == [[["sage", 1]], [["coder", 1]], [["critic", 0.5]]]
    (row,) = evo.history().itertuples()
    assert (row.goal, row.outcome, row.written_tests, row.started.tzname()) == (WISH, "solved", 1, "UTC")

    *_, last = read(result.folder)
    with closing(Journal(result.folder)) as journal:
        journal.append("propose/9", "", Call("coder", Request((), 0), Reply("", actions=("read ```",) * 40)))
        journal.append("review/0", "", ToolUse("search", '{"text": "x"}', "nothing"))
        journal.append("end", "again", last.parse(Ending))
    assert "written_tests" in [each.kind for each in cautions(evo.load(result.folder).runs)]
    write_report(result, plots=False)
    page = (result.folder / "report.md").read_text()
    assert (page.count("  read ```\n"), "  and 25 more\n" in page) == (15, True)
    assert 'review/0:\n  search {"text": "x"}' in page


def test_mlflow_takes_a_long_plan_and_any_name_of_an_agents_key():
    from mlflow import MlflowClient

    keys = {
        "plan.text": "Do it. " * 9000,
        f"agents.a.env.{'N' * 300}": 1,
        "agents.a/b.x": 1,
        "agents.a_b.x": 2,
    }
    summary = Summary(make_run("run", keys=keys | CRITIC))
    with closing(Journal(summary.folder, summary)) as journal:
        Tracker(journal, summary.header).finish(replace(summary.result, confidence=0.75))
    client = MlflowClient(tracking_uri())
    (run,) = client.search_runs([client.get_experiment_by_name("evo").experiment_id])
    assert (run.info.status, run.data.metrics["confidence"]) == ("FINISHED", 0.75)
    assert (len(run.data.params["plan.text"]), run.data.params["agents.critic.command"]) == (500, "c")
