import re
from dataclasses import replace

import pytest

from evo.conformance.toy import SWITCHES, Puppet, Switchboard, switch
from evo.core.errors import ProviderError
from evo.journal.records import Generation, Planned, Poll, Proposed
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


def test_a_planner_that_has_failed_is_not_asked_to_vote(tmp_path):
    def refuse(_):
        raise ProviderError("No credit.")

    planners = [Puppet(favouring("number 2"), "sound"), Puppet(refuse, "broke")]
    played, _ = play(tmp_path, ensemble(), favouring(""), roles={"plan": planners})
    assert [each.reviewer for each in played.records(Poll)[0].ballots] == ["planner 1", "planner 3"]
    assert played.winner.evaluation.passed


def test_generations_bear_the_cost_of_plans_and_votes(tmp_path):
    played, _ = play(tmp_path, ensemble(), favouring("number 2"))
    assert [each.tokens for each in played.records(Generation)] == [0, played.ledger.billed.tokens]


def test_each_edit_gets_one_full_evaluation_and_no_shortcut(tmp_path):
    judged = []

    class Hasty(Switchboard):
        async def evaluate(self, candidate, *, fresh=False, descent=None):
            judged.append(candidate.id)
            return replace(await super().evaluate(candidate), provisional=descent is not None)

    strategy = ensemble("planners=0", "fixes=0", "refinements=0")
    played, _ = play(tmp_path, strategy, lambda each: switch("a", 2 + int(each.place[-1])), judge=Hasty())
    assert (played.ledger.candidates, len(judged), len(set(judged))) == (4, 5, 5)


def test_a_scored_task_is_not_called_solved_when_the_method_ends(tmp_path):
    class Scoring(Switchboard):
        async def evaluate(self, candidate, **how):
            return replace(await super().evaluate(candidate), score=1.0)

    files = {"m.py": "".join(f"{name} = 1\n" for name in SWITCHES)}
    parts = {"files": files, "judge": Scoring(), "stop_when_solved": False}
    played, _ = play(tmp_path, ensemble("planners=0", "fixes=0"), lambda _: "No idea.", **parts)
    assert (played.winner.evaluation.passed, played.stop_reason) == (True, "exhausted")
