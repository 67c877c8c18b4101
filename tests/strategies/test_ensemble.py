import re

import pytest

from evo.conformance.toy import SWITCHES, Puppet, switch
from evo.journal.records import Planned, Poll, Proposed
from evo.operators import Panel
from tests.strategies.bench import configured, play

ALL = "".join(map(switch, SWITCHES))


def note(name):
    return f"{name}.py\n<<<<<<< SEARCH\n=======\nNOTE = '{name}'\n>>>>>>> REPLACE\n"


def ensemble(*keys):
    return configured("ensemble", *(f"strategy.{key}" for key in keys))


def favouring(word):
    """Plans by seat, votes for the plan that holds `word`, and a fix."""

    def say(asked):
        if asked.kind == "poll":
            plans = re.findall(r"# (plan_\w)\n\n```\n(.*)", asked.prompt)
            return "\n".join(f"{label}: {5 if word in text else 2}" for label, text in plans)
        return ALL if asked.kind == "propose" else f"Way number {asked.place.split('/')[1]}."

    return say


def test_planners_vote_on_the_plans_of_the_others_and_every_executor_follows_the_winner(tmp_path):
    played, asked = play(tmp_path, ensemble(), favouring("number 2"))
    assert played.records(Planned)[0].text == "Way number 2."
    [poll] = played.records(Poll)
    assert [each.reviewer in each.ratings for each in poll.ballots] == [False] * 3
    assert ["Way number 2." in each.prompt for each in asked if each.kind == "propose"] == [True] * 4


def test_after_a_debate_a_judge_picks_among_the_revised_plans(tmp_path):
    judge = Puppet(favouring("number 4"), "judge")
    strategy = ensemble("debate_rounds=1", "choice=judge")
    played, asked = play(tmp_path, strategy, favouring("number 5"), roles={"judge": [judge]})
    assert played.records(Planned)[0].text == "Way number 4."
    assert (len(judge.asked), [each for each in asked if each.kind == "poll"]) == (1, [])


def test_an_executor_mends_its_own_result_before_anybody_reviews_it(tmp_path):
    replies = {"propose/0": switch("a"), "propose/1": switch("b"), "propose/2": ALL.replace(switch("a"), "")}
    strategy = ensemble("planners=0", "executors=2", "fixes=1")
    played, asked = play(
        tmp_path, strategy, lambda each: replies.get(each.place, ""), review=Panel(), width=1
    )
    first, _, fix, _ = played.records(Proposed)
    assert (fix.operator, fix.parents, played.winner.evaluation.passed) == (
        "repair",
        (first.candidate,),
        True,
    )
    assert [each.kind for each in asked] == ["propose"] * 4 + ["confidence"]


@pytest.mark.parametrize(
    ("refinement", "rating", "kept"),
    [(note("polish"), 5, True), (note("polish"), 1, False), (switch("a", 2, 1), 5, False)],
)
def test_doubt_starts_a_refinement_from_the_findings_which_is_undone_if_it_is_worse(
    tmp_path, refinement, rating, kept
):
    def say(asked):
        if asked.kind == "propose":
            return refinement if "It lacks polish." in asked.prompt else ALL
        return f"correctness: {rating}" if "polish" in asked.prompt else "It lacks polish.\ncorrectness: 2"

    strategy = ensemble("planners=0", "executors=1", "fixes=0", "refinements=1")
    played, _ = play(tmp_path, strategy, say, review=Panel())
    assert [each.operator for each in played.records(Proposed)] == ["implement", "refine"]
    assert (played.winner.evaluation.passed, "polish.py" in played.winner.candidate) == (True, kept)


def test_confident_reviewers_ask_for_no_refinement(tmp_path):
    strategy = ensemble("planners=0", "executors=1")
    played, _ = play(tmp_path, strategy, lambda each: f"{ALL}\ncorrectness: 4", review=Panel())
    assert played.ledger.candidates == 1


def test_the_executors_results_seed_evolve(tmp_path):
    strategy = ensemble("planners=0", "executors=6", "fixes=0", "refinements=0", "then_evolve=true")
    played, _ = play(tmp_path, strategy, lambda each: switch(SWITCHES[int(each.place.split("/")[1]) % 6]))
    assert [each.operator for each in played.records(Proposed)] == ["implement"] * 6 + ["crossover"]
    assert played.winner.evaluation.passed
