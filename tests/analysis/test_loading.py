import json
import math
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest

import evo
from evo.analysis import digest
from evo.analysis.finding import survey
from evo.core.errors import InputError
from evo.journal.roster import Job, Roster
from tests.analysis.made_up import BUDGET, identity, make_run

BANDIT = {"router._target_": "evo.routing.Bandit", "router.memory": 0.98}


def settings(*runs):
    for number, options in enumerate(runs):
        make_run(f"runs/{number}", steps="", **options)
    return evo.load("runs").runs.sort_values("run")["setting"].tolist()


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ([{"task": "a"}, {"task": "b", "seed": 1}], ["evolve", "evolve"]),
        (
            [{"keys": BANDIT}, {"keys": {"router._target_": "evo.routing.Fixed", "router.share": 0.2}}],
            ["evolve, router=bandit", "evolve, router=fixed"],
        ),
        (
            [{"keys": {"strategy.islands": 1}}, {"keys": {"strategy.islands": 4}}, {"strategy": "rex"}],
            ["evolve, islands=1", "evolve, islands=4", "rex"],
        ),
        (
            [{"budget": {"usd": 1}}, {"strategy": "rex"}],
            ["evolve, budget.usd=1", "rex, budget.usd=null"],
        ),
        ([{"budget": {"usd": 1}}, {"budget": {"usd": 1.0}, "stop": "killed"}], ["evolve", "evolve"]),
        (
            [{}, {"keys": {"cascade.lint._target_": None}}],
            ["evolve, cascade.lint=lint", "evolve, cascade.lint=none"],
        ),
        ([{"models": "x"}, {"models": "y", "keys": {"review.finalists": 4}}], ["evolve, x", "evolve, y"]),
        ([{"keys": {"goal": "x"}}, {"keys": {"goal": "y"}, "task": "b"}], ["evolve", "evolve"]),
        ([{"keys": {"goal": "x"}}, {"keys": {"goal": "y"}}], ["evolve, goal=x", "evolve, goal=y"]),
        ([{}, {"keys": {"task.start": "a patch's id"}}], ["evolve, start=null", "evolve, start=patch"]),
        (
            [{"keys": {"router._target_": "one.Mine"}}, {"keys": {"router._target_": "other.Mine"}}],
            ["evolve, router=mine", "evolve, router=mine (2)"],
        ),
        ([{}, {"strategy": "mine", "keys": {"code.my.Mine": "abc"}}], ["evolve", "mine"]),
        (
            [{}, *({"strategy": "mine", "keys": {"code.my.Mine": code}} for code in ("abc", "def"))],
            ["evolve", "mine, code=abc", "mine, code=def"],
        ),
    ],
)
def test_a_label_names_what_varies_and_nothing_else(runs, expected):
    assert settings(*runs) == expected


def test_every_job_of_a_sweep_is_a_row_of_its_setting():
    make_run("runs/done", seed=0, hidden=True)
    make_run("runs/refuted", seed=1, hidden=False)
    make_run("runs/killed", seed=2, stop="killed")
    make_run("runs/ungraded", seed=3, stop="interrupted")
    make_run("runs/outage", seed=4, stop="error")
    journal = make_run("runs/damaged", seed=5) / "journal.jsonl"
    journal.write_text(journal.read_text().replace('{"kind":"Proposed"', "{oops", 1))
    unread = {
        key: value for key, value in identity("b", "evolve", 7).items() if key[:4] not in ("task", "prom")
    }
    jobs = [
        Job("waiting", "a", "evolve", "small", 6, identity("a", "evolve", 6), BUDGET),
        Job("refused", "b", "evolve", "small", 7, unread, BUDGET, "No such task."),
    ]
    Path("runs/sweep.json").write_text(json.dumps(asdict(Roster("id", tuple(jobs)))))
    Path("runs/mlruns").mkdir()
    shutil.copy("runs/sweep.json", "runs/mlruns")

    study = evo.load("runs")
    runs = study.runs
    assert runs["status"].tolist() == [
        *["finished"] * 2,
        *["unfinished"] * 2,
        *["failed"] * 2,
        "not started",
        "failed",
    ]
    assert runs["accepted"].tolist() == [True] + [False] * 7
    assert set(runs["label"]) == {"evolve, small"}
    assert "is damaged" in runs["error"][5]
    assert runs["usd"][5] == 0.02
    assert len(study.candidates) == 11  # All but that of the damaged line.


@pytest.mark.parametrize(
    "line",
    [
        "\0\0\0\n",
        '{"kind":"Header"}\n',
        '{"kind":"Header","place":"","key":"","seconds":0,"data":{"format":1}}\n',
    ],
)
def test_a_journal_that_cannot_be_read_is_a_failed_run_of_no_setting(line):
    make_run("runs/good")
    (make_run("runs/bad") / "journal.jsonl").write_text(line)
    runs = evo.load("runs").runs
    assert runs[["setting", "status"]].to_numpy().tolist() == [["evolve", "finished"], ["unknown", "failed"]]


def test_the_cost_of_a_solution_is_in_launch_order_and_the_run_pays_for_the_rest():
    (run,) = evo.load(make_run("run", steps="xfpfp")).runs.itertuples()
    assert (run.candidates_to_solve, run.model_calls_to_solve, run.tokens_to_solve) == (3, 3, 300)
    assert (run.usd_to_solve, run.usd, run.passing) == (pytest.approx(0.03), pytest.approx(0.05), 2)


def test_replies_without_usage_are_not_free():
    journal = make_run("run") / "journal.jsonl"
    journal.write_text(journal.read_text().replace('"confirmed":true', '"confirmed":false', 1))
    (run,) = evo.load("run").runs.itertuples()
    assert math.isnan(run.usd)
    assert math.isnan(run.tokens)


def test_stages_count_each_proposal_where_it_stopped():
    stages = evo.load(make_run("run", steps="xxrlllfp")).stages.fillna(0).drop(columns="run")
    assert stages.to_numpy().tolist() == [
        ["apply", 8, 2, 0],
        ["repeat", 6, 1, 0],
        ["lint", 5, 3, 1.25],
        ["tests", 2, 0, 4],
    ]


def test_a_digest_is_believed_only_for_the_journal_that_it_was_made_from():
    journal = make_run("run") / "journal.jsonl"
    whole = journal.read_text()
    plain = evo.load("run")
    assert digest.stored(Path("run")) is None
    evo.load("run", keep_digests=True)
    assert digest.stored(shutil.copytree("run", Path("copy"), copy_function=shutil.copyfile))
    for frame in ("runs", "generations", "stages", "tallies", "calls"):
        assert getattr(evo.load("run"), frame).equals(getattr(plain, frame))

    journal.write_text(whole.replace('"seed":0', '"seed":7'))
    assert evo.load("run").runs["seed"][0] == 7
    journal.write_text(whole[:-9])
    assert evo.load("run").runs["status"][0] == "unfinished"
    journal.write_text(whole)
    Path("run", digest.FILE_NAME).write_text("[[1")
    assert evo.load("run").runs.equals(plain.runs)


def test_a_damaged_roster_stops_a_study_but_not_a_list_of_runs():
    run = make_run("runs/one")
    Path("runs/sweep.json").write_text("{oops")
    with pytest.raises(InputError, match="is damaged"):
        evo.load("runs")
    assert list(survey(Path("runs"), lambda folders: dict.fromkeys(folders, digest.Digest({})))) == [run]


def test_linked_runs_are_found_once():
    Path("study").mkdir()
    for name in ("link", "again"):
        Path("study", name).symlink_to("../elsewhere")
    make_run("elsewhere/run")
    Path("study/loop").symlink_to(".")
    assert len(evo.load("study").runs) == 1
