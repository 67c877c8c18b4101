import json
from contextlib import closing
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

import pytest

import evo
from evo.analysis import digest as digests
from evo.cli.arguments import make_parser
from evo.cli.leaderboards import history, stats
from evo.core.candidate import digest
from evo.core.errors import InputError
from evo.core.model import Reply, Request, Usage
from evo.journal import Journal
from evo.journal.records import (
    Best,
    Call,
    Ending,
    Finalist,
    Grade,
    Header,
    Planned,
    Proposed,
    Rating,
)
from tests.analysis.made_up import BUDGET, make_run
from tests.tasks import evo_command

CLOCK = count()
ODD = "[bold]x\x1b[2J\n" + "long " * 30


def call(place, model, usd=0.01, tokens=100):
    return place, "", Call(model, Request((), 0), Reply("", Usage(tokens, 0, usd)))


def turn(index, agent, usd=0.01, tokens=100, model=None, gained=True):
    made = Proposed(
        index, 1, "edit", (), "fast", agent, "judged", None, "c", "", 1, None, gained, tokens, usd
    )
    return [call(f"propose/{index}", model or agent, usd, tokens), (f"propose/{index}", "", made)]


def rated(index, reviewer, candidate, rating, passed=None, model=None):
    ratings = {} if rating is None else {"correctness": rating, "style": 0.5}
    steps = [
        call(f"review/{index}", model or reviewer),
        (f"review/{index}", "", Rating(reviewer, candidate, ratings)),
    ]
    return steps + ([] if passed is None else [("grade", digest(candidate), Grade(passed, ()))])


def ran(*steps, by=(), hidden=None, stop="candidates", task="shop", keys=None, written=None):
    """A run that is later than all before it, in an earlier folder. It is solved if `by` names authors."""
    tick = next(CLOCK)
    (folder := Path("runs", f"{10**6 - tick}")).mkdir(parents=True)
    started = (datetime.fromisoformat("2027-01-01T00:00Z") + timedelta(minutes=tick)).isoformat()
    best, finalists = Best("best", 1, 1, 1, None, ()), (Finalist("best", tuple(by), 1, None),) * bool(by)
    ending = Ending(stop, bool(by), hidden, best, "none", (), (), None, BUDGET, finalists, None, written)
    with closing(Journal(folder)) as journal:
        journal.append("run", "", Header(1, "id", task, "evolve", "m", 0, keys or {}, {}, started=started))
        for step in [*steps, *([] if stop == "killed" else [("end", "", ending)])]:
            journal.append(*step)
    return folder


def board(name):
    return {row["name"]: row for row in json.loads(evo.stats().to_json())[name]}


def kinds():
    return [each.kind for each in evo.stats().cautions]


def printed(capsys, *arguments):
    {"stats": stats, "history": history}[arguments[0]](make_parser().parse_args(arguments))
    return capsys.readouterr().out


def test_one_lucky_run_does_not_top_fifty_good_ones():
    ran(*turn(0, "lucky"), by=["lucky"])
    for number in range(50):
        ran(*turn(0, "steady"), by=["steady"] * (number % 5 > 0))
    steady, lucky = board("executors").values()
    assert (steady["name"], steady["rank"], steady["wins"], steady["score"]) == ("steady", 1, 40, 0.8)
    assert steady["score_ci"] == pytest.approx([0.6628, 0.8997], abs=1e-4)  # Clopper and Pearson's.
    assert (lucky["rank"], lucky["score"], lucky["trend"]) == (2, 1, None)
    assert kinds() == []


def test_an_executor_wins_by_writing_the_accepted_patch_and_loses_nothing_to_an_outage():
    both = [*turn(0, "a"), *turn(1, "b", gained=False), *turn(2, "b")]
    ran(*both, by=["a"])
    ran(*both, by=["a", "b"], hidden=True)
    ran(*both, by=["b"], hidden=False)
    ran(*both, stop="error")
    ran(*both, stop="killed")
    facts = ["runs", "judged", "wins", "proposals", "gains", "usd"]
    rows = evo.stats().executors.set_index("name")[facts].round(6)
    assert rows.T.to_dict("list") == {"a": [5, 3, 2, 5, 5, 0.05], "b": [5, 3, 1, 10, 5, 0.1]}
    assert kinds() == ["incomplete"]


def test_a_patch_of_unknown_authorship_is_no_loss():
    make_run("runs/old")
    assert board("executors")["small"]["judged"] == 0


def test_a_plan_is_paid_for_where_it_is_made_and_judged_where_it_is_carried_out():
    plan = ("plan", "", Planned("sage", "Do it."))
    ran(call("plan/0", "mute", 0.25), call("plan/1", "sages-model", 0.5), plan, stop="planned")
    assert (board("planners")["sage"]["rank"], board("planners")["sage"]["score"]) == (None, None)
    ran(plan, *turn(0, "a"), by=["a"])
    ran(("plan", "", Planned("absent", "Do it.")), *turn(0, "a"))
    found = {
        name: (row["runs"], row["judged"], row["wins"], row["usd"]) for name, row in board("planners").items()
    }
    assert found == {"sage": (2, 1, 1, 0.5), "absent": (1, 1, 0, None), "mute": (1, 0, 0, 0.25)}


def test_an_edited_plan_is_its_planners_and_one_that_was_never_tried_is_no_loss():
    ran(call("plan/0", "sage", 0.5), ("plan", "", Planned("sage", "Do it.")), stop="planned")
    edited = ("plan", "", Planned("sage (edited)", "Do it well."))
    ran(edited, *turn(0, "a"), by=["a"])
    ran(edited, stop="exhausted")
    [row] = board("planners").values()
    assert (row["name"], row["wins"], row["judged"], row["usd"]) == ("sage", 1, 1, 0.5)
    assert kinds() == ["edited_plans"]


def test_every_call_is_on_a_board():
    planning = [call("debate/0", "sage", 1), call("poll/0", "sage", 2), ("plan", "", Planned("sage", "Do."))]
    ran(*planning, *turn(0, "a"), call("poll/1", "sage", 4))
    assert (board("planners")["sage"]["usd"], board("others")["sage (poll)"]["usd"]) == (3, 4)
    assert "sage (poll)" in evo.stats()._repr_markdown_()


def test_a_reviewer_is_scored_by_brier_beside_a_constant_guess():
    truth = {"w": True, "x": True, "y": True, "z": False}
    votes = {"sharp": (1, 1, 0.75, 0), "kind": (1, 1, 1, 1), "shy": (None,) * 4}
    jobs = [
        (name, *each) for name, own in votes.items() for each in zip(truth, own, truth.values(), strict=True)
    ]
    ran(*(step for index, job in enumerate(jobs) for step in rated(index, *job)))
    ran(*rated(0, "ungraded", "w", 1))
    facts = ("rank", "score", "constant", "wins", "judged", "abstentions")
    assert {name: tuple(map(row.get, facts)) for name, row in board("reviewers").items()} == {
        "sharp": (1, 1 - 0.25**2 / 4, 0.8125, 4, 4, 0),
        "kind": (2, 0.75, 0.8125, 3, 4, 0),
        "shy": (None, None, None, 0, 0, 4),
        "ungraded": (None, None, None, 0, 0, 0),
    }
    assert kinds() == ["ungraded"]


def test_a_new_grade_replaces_the_old_ones():
    folder = ran(*rated(0, "r", "best", 1, True), *rated(1, "r", "other", 1, True), by=["a"], hidden=True)
    assert board("reviewers")["r"]["score"] == 1
    ending = Ending("solved", True, False, Best("best", 1, 1, 1, None, ()), "none", (), (), None, BUDGET)
    with closing(Journal(folder)) as journal:
        journal.append("regrade", "", ending)
    assert (board("reviewers")["r"]["score"], board("reviewers")["r"]["judged"]) == (0, 1)


def test_calls_go_to_the_agent_and_not_to_the_model_that_it_asks():
    keys = {"models.fast.name": "gpt", "roles.review": ["critic"], "roles.test": "writer"}
    for name in ("critic", "writer", "coder"):
        keys |= {f"agents.{name}.name": name, f"agents.{name}.model.name": "gpt"}
    steps = [*turn(0, "coder", 1, model="gpt"), *turn(1, "gpt", 2), call("reproduce/0", "gpt", 4)]
    ran(*steps, call("criteria/0", "gpt", 8), *rated(0, "critic", "c", 1, model="gpt"), keys=keys)
    costs = {
        name: row["usd"]
        for each in ("executors", "testers", "reviewers")
        for name, row in board(each).items()
    }
    assert costs == {"coder": 1, "gpt": 2, "writer": 4, "critic": 8.01}


def test_one_turn_of_unknown_cost_makes_the_sum_unknown(capsys):
    ran(*turn(0, "quiet"), by=["quiet"])
    ran(*turn(0, "quiet", None, 0), *turn(1, "free", 0, 0))
    assert {name: (row["usd"], row["tokens"]) for name, row in board("executors").items()} == {
        "quiet": (None, None),
        "free": (0, 0),
    }
    assert "unknown" in printed(capsys, "stats")
    assert "cost unknown" in printed(capsys, "history").splitlines()[0]
    assert evo.history()["usd"].isna().tolist() == [True, False]


def test_the_trend_follows_the_time_of_the_runs(capsys):
    for number in range(20):
        ran(*turn(0, "learner"), by=["learner"] * (number >= 10))
    assert board("executors")["learner"]["trend"] == 1
    assert "+100.0*" in printed(capsys, "stats")


def test_different_wishes_and_model_written_tests_are_owned_up_to():
    for name in "ab":
        ran(*turn(0, name), by=[name], keys={"goal": f"Add {name}"}, written=("test_wish.py",))
    assert kinds() == ["unequal_tasks", "written_tests"]


def test_the_history_has_every_outcome_newest_first():
    make_run("runs/undated")
    for options in [
        {"by": "a", "hidden": False},
        {},
        *({"stop": each} for each in ("planned", "error", "killed")),
    ]:
        ran(**options)
    with closing(Journal(ran(stop="killed"))):
        outcomes = evo.history()["outcome"].tolist()
    assert outcomes == ["running", "unfinished", "failed", "planned", "unsolved", "refuted", "solved"]
    assert evo.history()["outcome"][0] == "unfinished"


def test_the_history_is_filtered_and_cut(capsys):
    for task in ("Shop", "bank", "shop-2"):
        ran(task=task, keys={"goal": f"Mend the {task}"}, by="a" * (task == "Shop"))

    def tasks(*options):
        return [row["task"] for row in json.loads(printed(capsys, "history", "--json", *options))]

    assert tasks("--task", "SHOP") == ["shop-2", "Shop"]
    assert tasks("--goal", "the b") == ["bank"]
    assert tasks("--outcome", "solved", "--limit", "1") == ["Shop"]
    assert "and 2 more" in printed(capsys, "history", "--limit", "1")
    assert printed(capsys, "history", "--models", "other") == "No run matches.\n"
    for wrong, message in {
        "--outcome=solvd": "solved",
        "--limit=0": "from 1 up",
        "nowhere": "no run",
    }.items():
        with pytest.raises(InputError, match=message):
            tasks(wrong)


@pytest.mark.parametrize("command", ["stats", "history"])
def test_a_terminal_of_80_columns_gets_harmless_lines_that_fit(command):
    steps = [*turn(0, ODD, 1234.5), *rated(0, ODD, "c", 1, True), ("plan", "", Planned(ODD, ""))]
    ran(*steps, by=[ODD], task=ODD, keys={"goal": ODD})
    (make_run("runs/damaged") / "journal.jsonl").write_text("{oops\n")
    done = evo_command(command, env={"COLUMNS": "80", "TTY_COMPATIBLE": "1", "TERM": "dumb"})
    assert (done.returncode, done.stderr) == (0, "")
    assert "[bold]x" in done.stdout
    assert "\x1b" not in done.stdout
    assert max(len(line) for line in done.stdout.splitlines() if not line.startswith("Note")) <= 80


def test_a_digest_is_left_only_in_a_run_that_can_no_longer_be_refused():
    folders = ran(), ran(stop="killed")
    evo.history()
    assert [bool(digests.stored(folder)) for folder in folders] == [True, False]
