from dataclasses import replace

import pytest

from evo.analysis.debates import Proceedings
from evo.conformance import toy
from evo.conformance.toy import SWITCHES, Puppet, switch
from evo.core.errors import InputError, ProviderError
from evo.journal.records import Planned
from evo.operators.seats import PERSONAS, Invited
from evo.routing import Arm
from evo.runtime import Budget
from tests.strategies.bench import configured, play

ALL = "".join(map(switch, SWITCHES))


@pytest.fixture(scope="module")
def council():
    return configured("council")


def say(asked, stance="no"):
    usual = f"Speech {asked.place}.\nAGREE: {stance}"
    return {"verdict": "Set them all.", "propose": ALL}.get(asked.kind, usual)


def refuse(asked):
    raise ProviderError(f"{asked.agent} has no credit.")


def prompts(asked):
    return {each.place: each.prompt for each in asked}


def with_two(folder, council, fast, strong):
    """The strong one has the first and the third seat, and the chair."""
    puppets = {"fast": Puppet(fast, "small"), "strong": Puppet(strong, "large")}
    agents = {Arm(tier, each.name, price=1): each for tier, each in puppets.items()}
    played = toy.play(folder, council, puppets["fast"], Budget(candidates=20), agents=agents)
    return played, [each for puppet in puppets.values() for each in puppet.asked]


def test_members_speak_alone_then_answer_each_other_and_the_verdict_is_implemented(tmp_path, council):
    played, asked = play(tmp_path, council, say)
    seen = prompts(asked)
    assert [PERSONAS["sceptic"] in seen[f"debate/{n}"] for n in range(3)] == [False, True, False]
    assert not any("Speech" in seen[f"debate/{n}"] for n in range(3))
    assert all(f"Speech debate/{n}." in seen["debate/4"] for n in range(3))
    assert "Speech debate/3" not in seen["debate/4"]
    assert all(f"Speech debate/{n}." in seen["verdict/0"] for n in range(9))
    assert "a = 0" in seen["debate/0"]
    assert "Set them all." in seen["propose/0"]
    assert (played.stop_reason, played.ledger.model_calls) == ("solved", 11)
    assert not Proceedings.of(tmp_path).degraded


@pytest.mark.parametrize(
    ("stances", "early_stop", "rounds"),
    [("yes yes yes", True, 2), ("yes no yes", True, 3), ("yes ? yes", True, 3), ("yes yes yes", False, 3)],
)
def test_a_debate_stops_early_only_when_all_agree(tmp_path, council, stances, early_stop, rounds):
    def answer(asked):
        return say(asked, stances.split()[int(asked.place.partition("/")[2]) % 3])

    play(tmp_path, replace(council, early_stop=early_stop), answer)
    assert len(Proceedings.of(tmp_path).rounds) == rounds


def test_members_who_say_the_same_have_nothing_to_debate(tmp_path, council):
    play(tmp_path, council, lambda asked: "Set them." if asked.kind == "debate" else say(asked))
    found = Proceedings.of(tmp_path)
    assert (len(found.rounds), found.agreed) == (1, True)


@pytest.mark.parametrize(("style", "words"), [("critique", "worst flaw"), ("consensus", "all members share")])
def test_the_style_is_what_later_rounds_are_asked(tmp_path, council, style, words):
    _, asked = play(tmp_path, replace(council, style=style), say)
    assert {each.place for each in asked if words in each.prompt} == {f"debate/{n}" for n in range(3, 9)}


def test_earlier_rounds_are_compressed_and_the_latest_is_not(tmp_path, council):
    def answer(asked):
        return " ".join(f"Point {n} of {asked.place} holds." for n in range(40))

    seen = prompts(play(tmp_path, council, answer, Budget(candidates=0))[1])["verdict/0"]
    assert [seen.count(f"of debate/{n} holds") for n in (6, 7, 8)] == [40] * 3
    assert all(0 < seen.count(f"of debate/{n} holds") < 20 for n in range(6))


def test_an_unreadable_verdict_falls_back_to_the_task_as_written(tmp_path, council):
    played, _ = play(tmp_path, council, lambda asked: " ... " if asked.kind == "verdict" else say(asked))
    assert played.records(Planned) == [Planned(None, "Set the switches.")]
    assert played.stop_reason == "solved"
    assert "chairman (toy) gave no usable reply" in Proceedings.of(tmp_path).degraded[0]


def test_it_builds_on_each_gain_and_gives_up_after_its_patience(tmp_path, council):
    def answer(asked):
        return {"propose/0": switch("a"), "propose/2": switch("b")}.get(asked.place, "")

    played, _ = play(tmp_path, replace(council, fixes=0, patience=3), answer, Budget())
    assert (played.winner.evaluation.tests_passed, played.ledger.candidates) == (2, 6)
    assert played.stop_reason == "exhausted"


def test_seats_are_filled_in_turn_unless_they_name_an_agent(tmp_path, council):
    members = (Invited("a", "Be brief.", "small"), "sceptic", "architect", "advocate")
    with_two(tmp_path, replace(council, members=members), say, say)
    seats = Proceedings.of(tmp_path).debate.seats
    assert [each.agent for each in seats] == ["small", "large", "small", "large"]
    with pytest.raises(InputError, match="Did you mean 'small'"):
        with_two(tmp_path / "b", replace(council, members=(Invited("a", "", "smal"), "sceptic")), say, say)


@pytest.mark.parametrize(
    ("members", "said"),
    [
        ("[sceptic,skeptic]", "Did you mean 'sceptic'"),
        ("[sceptic,Sceptic]", "is taken"),
        ("[sceptic,{name:chairman,persona:x}]", "is taken"),
        ("[sceptic,{name:a,person:x}]", "person"),
        ("[sceptic]", "at least 2"),
    ],
)
def test_bad_members_are_refused(members, said):
    with pytest.raises(InputError, match=said):
        configured("council", f"strategy.members={members}")


def test_a_failed_member_degrades_the_run_and_a_resume_does_not_ask_it_again(tmp_path, council):
    first, asked = with_two(tmp_path, council, refuse, say)
    found = Proceedings.of(tmp_path)
    assert found.degraded == ("sceptic (small) failed in round 1: small has no credit.",)
    assert [row["speeches"] for row in found.rounds] == [2, 2, 2]
    assert "The debate is incomplete" in prompts(asked)["verdict/0"]
    assert first.stop_reason == "solved"
    again, asked = with_two(tmp_path, council, say, say)
    assert (asked, again.winner, Proceedings.of(tmp_path)) == ([], first.winner, found)


def test_an_agent_that_failed_neither_chairs_nor_implements(tmp_path, council):
    def one_at_a_time(asked):
        index = int(asked.place.partition("/")[2])
        return switch(SWITCHES[index]) if asked.kind == "propose" else say(asked)

    played, _ = with_two(tmp_path, council, one_at_a_time, refuse)
    found = Proceedings.of(tmp_path)
    assert (played.stop_reason, found.verdict, len(found.degraded)) == ("solved", "Set them all.", 2)


def test_a_member_stands_in_for_a_chairman_that_fails(tmp_path, council):
    with_two(tmp_path, council, say, lambda asked: (refuse if asked.kind == "verdict" else say)(asked))
    found = Proceedings.of(tmp_path)
    assert (found.verdict, found.speeches[-1].agent) == ("Set them all.", "small")
    assert found.degraded == ("chairman (large) failed at the verdict: large has no credit.",)
    assert with_two(tmp_path, council, say, say)[1] == []


def test_if_all_fail_the_run_stops_and_a_resume_is_whole(tmp_path, council):
    def outage(asked):
        return (refuse if "# Round 1" in asked.prompt else say)(asked)

    with pytest.raises(ProviderError, match=r"large has no credit\. small has no credit"):
        with_two(tmp_path / "a", council, outage, outage)
    assert Proceedings.of(tmp_path / "a").degraded == ("The debate has not ended.",)
    _, asked = with_two(tmp_path / "a", council, say, say)
    with_two(tmp_path / "b", council, say, say)
    assert len(asked) == 8
    assert Proceedings.of(tmp_path / "a") == replace(Proceedings.of(tmp_path / "b"), folder=tmp_path / "a")


def test_a_budget_that_runs_out_degrades_the_debate_until_it_is_raised(tmp_path, council):
    played, _ = play(tmp_path / "a", council, say, Budget(tokens=600))
    cut = Proceedings.of(tmp_path / "a")
    assert (played.stop_reason, cut.verdict) == ("tokens", "")
    assert "budget.tokens is used up" in cut.degraded[0]
    assert 0 < sum(row["tokens"] for row in cut.members) == played.ledger.billed.tokens <= 600
    for name in "ab":
        play(tmp_path / name, council, say)
    assert Proceedings.of(tmp_path / "a") == replace(Proceedings.of(tmp_path / "b"), folder=tmp_path / "a")
