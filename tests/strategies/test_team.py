"""The team, on the toy task of six switches."""

import importlib
import re
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from evo.conformance import toy
from evo.conformance.toy import SWITCHES, Puppet, Switchboard, switch
from evo.core.errors import EvoError, InputError, ProviderError
from evo.journal import Journal
from evo.journal.records import Question
from evo.journal.team import Briefing, Reviewed, history
from evo.routing import Arm
from evo.runtime import Budget
from evo.strategies.teamwork import Move, Stage, Standard
from evo.strategies.teamwork.answers import read_review
from evo.strategies.teamwork.job import BRIEFING
from evo.strategies.teamwork.orders import as_text, read_split
from tests.strategies.bench import configured, play

STAGES = ["todo", "in_progress", "in_review", "in_approval", "merging", "done"]
HALVES = "## T1: First\nNeeds: none\nSet abc.\n\n## T2: Second\nNeeds: none\nSet def."
CHAIN = HALVES.replace("none\nSet def", "T1\nSet def")


@pytest.fixture(scope="module")
def team():
    return replace(configured("team"), replans=0)


def ticket_of(asked):
    found = re.search(r"# (?:Your part|The ticket)\n\n(T\d+)", asked.prompt)
    return found and found[1]


def crew(plan=HALVES, **own):
    """Engineers set the switches of their ticket, and the reviewer approves. `own` may answer first."""

    def say(asked):
        if asked.kind in own and (reply := own[asked.kind](asked)) is not None:
            return reply
        if asked.kind == "propose":
            part = re.search(r"# Your part\n\nT.*\nSet (\w+)", asked.prompt)
            code = asked.prompt.rpartition("# Code")[2]
            return "".join(switch(name) for name in (part[1] if part else SWITCHES) if f"{name} = 0" in code)
        return {"plan": plan, "clarify": plan, "review": "Verdict: approve"}[asked.kind]

    return say


def course(played, ticket):
    return [each.stage for each in history(played.folder) if each.order.id == ticket]


def prompts(asked, kind, ticket=None):
    return [each.prompt for each in asked if each.kind == kind and ticket in (None, ticket_of(each))]


class Typist:
    def __init__(self, *answers):
        self.answers, self.questions = list(answers), []

    async def answer(self, question):
        self.questions.append(question)
        return self.answers.pop(0) if self.answers else None


def brief(folder, briefing):
    with closing(Journal(folder)) as book:
        book.append("run", toy.HEADER.id, toy.HEADER)
        book.append(*BRIEFING, briefing)


def test_engineers_work_at_once_and_the_queue_merges_one_at_a_time(tmp_path, team):
    played, asked = play(tmp_path, team, crew())
    assert played.winner.evaluation.passed
    assert course(played, "T1") == course(played, "T2") == STAGES
    assert all("a = 0" in each and "d = 0" in each for each in prompts(asked, "propose"))
    first, second = (each for each in history(tmp_path) if each.stage == "done")
    assert (first.engineer, second.engineer) == ("ada", "ben")
    assert first.head != second.head == played.winner.id
    assert "+d = 1" in second.diff
    assert "+a = 1" not in second.diff


@pytest.mark.parametrize(("plan", "engineers"), [(CHAIN, ("ada", "ben")), (HALVES, ("ada",))])
def test_a_ticket_waits_for_those_it_needs_and_for_an_engineer(tmp_path, team, plan, engineers):
    played, asked = play(tmp_path, replace(team, engineers=engineers), crew(plan))
    assert played.winner.evaluation.passed
    assert "a = 1" in prompts(asked, "propose", "T2")[0]


def test_a_conflict_goes_back_to_its_engineer_with_the_new_head(tmp_path, team):
    def clashing(asked):
        if ticket_of(asked) == "T2" and "conflicts" not in asked.prompt:
            return switch("a", 7) + switch("d")
        return None

    played, asked = play(tmp_path, team, crew(propose=clashing))
    assert played.winner.evaluation.passed
    assert course(played, "T2") == [*STAGES[:-1], *STAGES[1:]]
    assert {each.engineer for each in history(tmp_path) if each.order.id == "T2"} == {None, "ben"}
    again = prompts(asked, "propose", "T2")[1]
    assert "+a = 7" in again
    assert "a = 1" in again.rpartition("# Code")[2]


def test_a_merge_that_breaks_a_test_is_not_kept(tmp_path, team):
    class Interlocked(Switchboard):
        async def evaluate(self, candidate, **how):
            text = candidate["m.py"]
            jammed = text.replace("a = 1", "a = 0") if "f = 9" in text else text
            return await super().evaluate(candidate.changed({"m.py": jammed}), **how)

    def jamming(asked):
        if ticket_of(asked) != "T2":
            return None
        return (
            switch("f", 1, 9)
            if "It breaks a." in asked.prompt
            else switch("d") + switch("e") + switch("f", 9)
        )

    played, _ = play(tmp_path / "a", team, crew(propose=jamming), judge=Interlocked())
    assert played.winner.evaluation.passed
    assert course(played, "T2") == [*STAGES[:-1], *STAGES[1:]]
    strict, _ = play(tmp_path / "b", replace(team, returns=0), crew(propose=jamming), judge=Interlocked())
    assert strict.winner.evaluation.failing == set("def")


def test_work_that_breaks_a_test_reaches_no_reviewer(tmp_path, team):
    files = {"m.py": toy.FILES["m.py"].replace("a = 0", "a = 1")}
    say = crew("## T1: Only\nSet b.", propose=lambda _: switch("a", 0, 1) + switch("b") + switch("c"))
    played, asked = play(tmp_path, team, say, files=files)
    assert played.winner.id == played.start.id
    assert not prompts(asked, "review")


def test_a_rejection_goes_back_with_its_comments_and_only_so_often(tmp_path, team):
    def fussy(asked):
        return "Mind the gap.\nVerdict: reject" if ticket_of(asked) == "T1" else None

    def obliging(asked):
        return switch("a", f"1\n# {asked.place}", 1) if "Mind the gap" in asked.prompt else None

    played, asked = play(tmp_path, team, crew(CHAIN, review=fussy, propose=obliging))
    assert course(played, "T1") == ["todo", *["in_progress", "in_review"] * 3, "dropped"]
    assert course(played, "T2") == STAGES
    assert "T1, which did not get merged" in prompts(asked, "propose", "T2")[0]
    assert played.winner.evaluation.failing == set("abc")


def test_an_unreadable_review_abstains(tmp_path, team):
    played, _ = play(tmp_path, team, crew(review=lambda _: "Hm."))
    assert played.winner.evaluation.passed
    assert [each.approves for each in played.records(Reviewed)] == [None, None]


def test_each_engineer_has_its_agent_and_never_reviews_itself(tmp_path, team):
    small, large = (Puppet(crew(), name) for name in ("small", "large"))
    parts = {"agents": {Arm("fast", "small"): small, Arm("strong", "large"): large}}
    team = replace(team, engineers=("Ada:fast", "ben:large"))
    toy.play(tmp_path, team, small, Budget(), roles={"review": [small], "plan": [small]}, **parts)
    assert [(each.kind, ticket_of(each)) for each in small.asked] == [
        ("plan", None),
        ("propose", "T1"),
        ("review", "T2"),
    ]
    assert [(each.kind, ticket_of(each)) for each in large.asked] == [("propose", "T2"), ("review", "T1")]


def test_an_unreadable_plan_becomes_one_ticket(tmp_path, team):
    played, asked = play(tmp_path, team, crew("Just do it."))
    assert played.winner.evaluation.passed
    assert course(played, "T1") == STAGES
    assert "Just do it" not in prompts(asked, "propose")[0]


def test_the_whole_task_is_not_merged_unless_it_gains(tmp_path, team):
    played, _ = play(tmp_path, team, crew("", propose=lambda asked: switch("a", f"0\n# {asked.place}")))
    assert course(played, "T1") == ["todo", *["in_progress"] * 3, "dropped"]


def test_the_manager_plans_again_while_tests_fail_within_a_limit(tmp_path, team):
    say = crew(plan=None, propose=lambda _: None)

    def stepwise(asked):
        return f"## T1: Next\nSet {SWITCHES[int(asked.place[-1])]}." if asked.kind == "plan" else say(asked)

    played, asked = play(tmp_path, replace(team, replans=2), stepwise)
    assert played.winner.evaluation.failing == set("def")
    assert course(played, "T3") == STAGES
    assert "Next: merged." in prompts(asked, "plan")[1]


def test_a_scored_task_keeps_only_what_does_not_lower_the_score(tmp_path, team):
    class Scoring(Switchboard):
        async def evaluate(self, candidate, **how):
            return replace(await super().evaluate(candidate), score=float(candidate["m.py"].split()[2]))

    values = iter([5, 3, 8])

    def guess(asked):
        return switch("x", next(values), re.search(r"^x = (\d)", asked.prompt, re.M)[1])

    files = {"m.py": "x = 1\n" + toy.FILES["m.py"].replace("0", "1")}
    team, parts = replace(team, replans=1), {"judge": Scoring(), "stop_when_solved": False}
    played, asked = play(tmp_path, team, crew("", propose=guess), files=files, **parts)
    assert played.winner.evaluation.score == 8
    assert len(prompts(asked, "review")) == 2


@pytest.mark.parametrize(
    ("how", "last"), [({}, "dropped"), ({"blind": True}, "done"), ({"keep_whole": True}, "done")]
)
def test_a_pass_ends_the_job_unless_the_tests_may_miss_a_part_of_the_goal(tmp_path, team, how, last):
    def document(asked):
        return switch("a", "1\n# On.", 1) if ticket_of(asked) == "T2" else None

    plan = f"## T1: All\nSet {SWITCHES}.\n## T2: Words\nNeeds: T1\nSay so."
    played, _ = play(tmp_path, team, crew(plan, propose=document), **how)
    assert course(played, "T2")[-1] == last


def test_no_plan_follows_a_pass_that_has_no_score(tmp_path, team):
    _, asked = play(tmp_path, replace(team, replans=3), crew(), stop_when_solved=False)
    assert len(prompts(asked, "plan")) == 1


def test_merged_groundwork_is_handed_in_though_no_test_shows_it(tmp_path, team):
    played, _ = play(tmp_path, team, crew("## T1: Prepare", propose=lambda _: switch("a", "0\nready = 2")))
    assert "ready = 2" in played.winner.candidate["m.py"]


def test_a_ticket_that_lets_a_test_file_load_has_not_broken_its_tests(tmp_path, team):
    class OneFile(Switchboard):
        async def evaluate(self, candidate, **how):
            found = await super().evaluate(candidate)
            failing = (
                {f"t.py::{each}" for each in found.failing} if "a = 1" in candidate["m.py"] else {"t.py"}
            )
            return replace(found, failing=frozenset(failing), tests_passed=found.tests_passed + 1)

    played, _ = play(tmp_path, team, crew(CHAIN), judge=OneFile())
    assert course(played, "T1") == course(played, "T2") == STAGES


def test_the_end_of_the_budget_hands_in_what_is_merged_and_a_raised_one_goes_on(tmp_path, team):
    short, _ = play(tmp_path / "a", team, crew(), Budget(candidates=1))
    assert short.winner.evaluation.failing == set("def")
    assert (short.stop_reason, course(short, "T2")[-1]) == ("candidates", "in_progress")
    _, asked = play(tmp_path / "a", team, crew())
    assert [(each.kind, ticket_of(each)) for each in asked] == [("propose", "T2"), ("review", "T2")]
    play(tmp_path / "b", team, crew())
    assert history(tmp_path / "a") == history(tmp_path / "b")


def test_a_person_sees_the_diff_and_a_comment_goes_to_the_engineer(tmp_path, team):
    def obliging(asked):
        return switch("a", "1\n# On.", 1) if "Add a comment" in asked.prompt else None

    person, team = Typist("Add a comment.", "", "N", "Yes"), replace(team, approval="person")
    played, _ = play(tmp_path, team, crew(propose=obliging), person=person)
    assert "+a = 1" in person.questions[0].detail
    assert "# On." in played.winner.candidate["m.py"]
    assert played.winner.evaluation.failing == set("def")
    assert course(played, "T2")[-2:] == ["in_approval", "dropped"]


def test_a_resume_keeps_what_the_person_said_though_it_goes_on_alone(tmp_path, team):
    with pytest.raises(EvoError, match=r"strategy\.approval=automatic"):
        play(tmp_path, replace(team, approval="person"), crew(), person=Typist("n"))
    played, asked = play(tmp_path, replace(team, approval="automatic"), crew())
    assert played.winner.evaluation.failing == set("abc")
    assert not asked


def test_the_manager_may_ask_the_person_once(tmp_path, team):
    brief(tmp_path, Briefing(attended=True))
    say = crew()
    person, team = Typist("All six.", "y", "y"), replace(team, approval="person")
    played, asked = play(
        tmp_path, team, lambda a: "Question: Which?" if a.kind == "plan" else say(a), person=person
    )
    assert played.records(Question)[0].text == "The manager asks: Which?"
    assert "All six." in prompts(asked, "clarify")[0]
    assert course(played, "T2") == STAGES


def test_all_read_the_charter_and_each_only_its_own_memory(tmp_path, team):
    brief(
        tmp_path, Briefing("No tabs.", {name: f"<{name}>" for name in ("manager", "reviewer", "ada", "ben")})
    )
    _, asked = play(tmp_path, team, crew())
    assert all("No tabs." in each.prompt for each in asked)
    assert {(each.kind, ticket_of(each), *re.findall(r"^<(\w+)>$", each.prompt, re.M)) for each in asked} == {
        ("plan", None, "manager"),
        ("propose", "T1", "ada"),
        ("propose", "T2", "ben"),
        ("review", "T1", "reviewer"),
        ("review", "T2", "reviewer"),
    }


class Gate(Stage):
    name = "gate"

    def __init__(self, move=None):
        self.move, self.seen = move, []

    def assign(self, job, ticket):
        return "porter"

    async def enter(self, job, ticket):
        self.seen.append(("enter", ticket.id, ticket.owner))

    async def action(self, job, ticket):
        self.seen.append(("action", ticket.id))
        return self.move

    async def exit(self, job, ticket):
        self.seen.append(("exit", ticket.id))


class With(Standard):
    def __init__(self, *more):
        self.more = more

    def stages(self):
        first, *rest = super().stages()
        return [first, *self.more, *rest]


def test_a_stage_of_ones_own_is_assigned_entered_done_and_left(tmp_path, team):
    played, _ = play(tmp_path, replace(team, workflow=With(gate := Gate())), crew(""))
    assert gate.seen == [("enter", "T1", "porter"), ("action", "T1"), ("exit", "T1")]
    assert course(played, "T1") == [*STAGES[:2], "gate", *STAGES[2:]]


def test_a_workflow_that_loops_is_stopped(tmp_path, team):
    played, _ = play(tmp_path, replace(team, workflow=With(Gate(Move("gate")))), crew(""))
    assert course(played, "T1") == [*STAGES[:2], "gate", "gate", "gate", "dropped"]


@pytest.mark.parametrize(
    ("move", "words"), [(Move("mergin"), "Did you mean 'merging'"), ("done", "Return a Move")]
)
def test_a_move_to_nowhere_is_explained(tmp_path, team, move, words):
    with pytest.raises(InputError, match=words):
        play(tmp_path, replace(team, workflow=With(Gate(move))), crew())


FLOW = """\
from dataclasses import dataclass
from evo.strategies.teamwork import Move, Stage, Standard

class Gate(Stage):
    name = "{name}"

    async def action(self, job, ticket):
        return {action}

@dataclass
class Flow(Standard):
    place: int

    def stages(self):
        stages = super().stages()
        stages.insert(self.place, Gate())
        return stages
"""


@pytest.fixture
def edited(tmp_path, monkeypatch, team):
    """The team with its workflow's module written anew."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def edit(name, action="None"):
        (tmp_path / "own_flow.py").write_text(FLOW.format(name=name, action=action))
        sys.modules.pop("own_flow", None)
        importlib.invalidate_caches()
        return replace(team, workflow=importlib.import_module("own_flow").Flow(2), replans=1)

    return edit


def test_a_ticket_ends_under_the_workflow_that_it_began_under(tmp_path, edited):
    def down(_):
        raise ProviderError("Down.")

    with pytest.raises(ProviderError):
        play(tmp_path / "run", edited("old"), crew(CHAIN, review=down))
    played, asked = play(tmp_path / "run", edited("newer"), crew(CHAIN))
    assert [(each.kind, ticket_of(each)) for each in asked] == [
        ("review", "T1"),
        ("propose", "T2"),
        ("review", "T2"),
    ]
    assert course(played, "T1") == [*STAGES[:3], "old", *STAGES[3:]]
    assert course(played, "T2") == [*STAGES[:3], "newer", *STAGES[3:]]
    moves = history(played.folder)
    assert len({each.workflow for each in moves if each.stage == "done"}) == 2
    assert not play(played.folder, edited("the_third", 'Move("dropped")'), crew(CHAIN))[1]
    assert history(played.folder) == moves


def test_a_changed_workflow_that_had_no_module_is_refused_and_buys_nothing(tmp_path, team):
    class Typed(Standard):
        def stages(self):
            return super().stages()[:1]

    play(tmp_path, replace(team, workflow=Typed()), crew())
    assert not play(tmp_path, replace(team, workflow=Typed()), crew())[1]
    Typed.stages = lambda _: Standard().stages()
    with pytest.raises(InputError, match="Undo your change"):
        play(tmp_path, replace(team, workflow=Typed()), pytest.fail)


def test_a_ticket_whose_workflow_crashed_is_dropped_once_that_is_mended(tmp_path, edited):
    with pytest.raises(ZeroDivisionError):
        play(tmp_path / "run", edited("gate", "1 / 0"), crew(""))
    played, _ = play(tmp_path / "run", edited("gate"), crew(""))
    assert [course(played, each)[-1] for each in ("T1", "T2")] == ["dropped", "done"]
    assert played.winner.evaluation.passed


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"name": "../up"}, "A name is a letter"),
        ({"name": "core\n"}, "A name is a letter"),
        ({"engineers": ("a/b",)}, "A name is a letter"),
        ({"engineers": ("ada", "Ada")}, "is taken"),
        ({"engineers": ("manager",)}, "is taken"),
        ({"engineers": ("ada:strnog",)}, "Did you mean 'strong'"),
        ({"workflow": Gate()}, "no method stages"),
        ({"workflow": With(Gate)}, "instances of Stage"),
        ({"workflow": With(Gate(), Gate())}, "a second stage 'gate'"),
    ],
)
def test_wrong_keys_are_refused_before_any_call(tmp_path, team, keys, words):
    with pytest.raises(InputError, match=words):
        play(tmp_path, replace(team, **keys), pytest.fail)


@pytest.mark.parametrize(
    "reply",
    [
        "## T1: A\nNeeds: none\nx\n## T2: B\nNeeds: T1\ny",
        "Sure!\r\n\r\n**Ticket 1: A**\r\nx\r\n\r\n**Ticket 2: B**\r\n- **Depends on:** Ticket 1\r\ny\r\n",
        "### 1. A\nDependencies: -\nx\n### 2. B (depends on T1)\ny",
        "```markdown\nT5 - A\nx\nT9 - B\nneeds T5\ny\n```",
        "1. Task 1: A\nx\n2. Task 2: B\nNeeds: [1]\ny",
    ],
)
def test_tickets_are_read_as_models_write_them(reply):
    orders = read_split(reply, 6, first=3).orders
    assert [(each.id, each.title, each.instruction, each.needs) for each in orders] == [
        ("T3", "A", "x", ()),
        ("T4", "B", "y", ("T3",)),
    ]
    assert read_split(as_text(orders), 6, first=3).orders == orders


@pytest.mark.parametrize(
    ("reply", "flaw"),
    [
        ("1. Think.\n2. Do.", "no ticket"),
        ("## T1: A\nNeeds: T2\n## T2: B\nNeeds: T1", "each other"),
        ("## T1: A\nNeeds: T1", "each other"),
        ("## T1: A\nNeeds: T7", "not there"),
        ("## T1: A\nNeeds: the parser", "not there"),
        ("## T1: A\n## T1: B", "one number"),
        ("## T1:", "empty"),
        ("## T1: A\n## T2: B\n## T3: C", "allows 2"),
    ],
)
def test_a_plan_that_cannot_be_followed_is_the_task_as_written(reply, flaw):
    split = read_split(reply, 2)
    assert flaw in split.flaw
    assert [(each.instruction, each.needs) for each in split.orders] == [("", ())]


@pytest.mark.parametrize(
    ("reply", "approves"),
    [
        ("Fine.\n**Verdict:** Approved", True),
        ("I would reject it if it were slow.\nverdict: <approve>", True),
        ("LGTM", True),
        ("Verdict: approve\nOn second thoughts:\nVerdict: REJECT", False),
        ("Rejected: it leaks.", False),
        ("Verdict: <approve or reject>", None),
        ("Reject negative numbers too, some day.", None),
        ("", None),
    ],
)
def test_verdicts_are_read_as_models_write_them(reply, approves):
    assert read_review(reply)[0] is approves


class Named(Switchboard):
    async def evaluate(self, candidate, **how):
        found = await super().evaluate(candidate, **how)
        return replace(found, failing=frozenset(f"t.py::test_{name}" for name in found.failing))


def test_an_engineer_goes_on_while_a_test_that_the_ticket_names_fails(tmp_path, team):
    edits = iter([switch("b"), switch("a"), switch("c")])
    say = crew("## T1: First\nNeeds: none\nMend test_a.", propose=lambda _: next(edits))
    played, _ = play(tmp_path, team, say, judge=Named())
    assert (played.ledger.candidates, played.winner.evaluation.tests_passed) == (2, 2)
