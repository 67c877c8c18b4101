import itertools

import pytest

import evo
from evo.conformance.toy import switch
from evo.experiment.composer import Composer
from evo.experiment.settings import Settings
from evo.journal.records import Vote
from evo.operators.review import read_ratings
from evo.runtime import Budget
from evo.strategies import BestOfN
from tests.standin import StandIn
from tests.strategies.bench import all_on_but, in_turn, play
from tests.tasks import FIX_CART, block, endpoint, prompt, records, task_folder

OLD = "    return amount - amount * rate"
FITTED = FIX_CART + block("shop/tax.py", OLD, "    return 15")
HONEST = FIX_CART + block("shop/tax.py", OLD, "    tax = amount * rate\n    return amount + tax")
SMALL, LARGE = switch("a"), switch("a", "1\nlarge = 1")
CRITERIA = ("correctness", "completeness", "risk", "quality")


def contest(tmp_path, *keys, patches=(FITTED, HONEST)):
    """A whole run with all `patches` under way at once, and the requests for reviews, which like HONEST."""
    waiting = itertools.cycle(patches)

    def answer(request):
        text = prompt(request)
        return ratings(CRITERIA if "return 15" not in text else ()) if is_review(request) else next(waiting)

    with StandIn(answer) as server:
        limits = [f"window={len(patches)}", f"budget.candidates={len(patches)}"]
        result = evo.run(*endpoint(server), *limits, *keys, task=task_folder(tmp_path))
    return result, list(filter(is_review, server.requests))


def toy_contest(tmp_path, review, *keys, patches=(SMALL, LARGE)):
    """Whether LARGE wins a toy run, and its votes. `review` is told if a patch is that, and replies."""

    def say(asked):
        return in_turn(*patches)(asked) if asked.kind == "propose" else review("large = 1" in asked.prompt)

    reviewers = Settings.of(Composer(["models=scripted", "review=panel", *keys]).single()).review
    parts = {"files": all_on_but("a"), "review": reviewers}
    played, _ = play(tmp_path, BestOfN(minimise=False), say, Budget(len(patches)), **parts)
    assert played.stop_reason == "solved"
    return "large" in played.winner.candidate["m.py"], played.records(Vote)


def is_review(request):
    return "You review a patch" in prompt(request)


def ratings(liked):
    return "\n".join(f"{criterion}: {5 if criterion in liked else 1}" for criterion in CRITERIA)


def likes_large(is_large):
    return ratings(CRITERIA if is_large else ())


@pytest.mark.parametrize("method", ["borda", "weighted_borda", "approval"])
def test_the_panel_can_prefer_a_larger_patch(tmp_path, method):
    large_wins, (vote,) = toy_contest(tmp_path, likes_large, f"review.method={method}")
    assert large_wins
    assert sorted(ballot.reviewer for ballot in vote.ballots) == sorted(CRITERIA)


def test_each_patch_is_reviewed_once_and_not_by_the_model_that_wrote_it(tmp_path):
    result, reviews = contest(tmp_path, "review=panel", "router=fixed", "router.strong_share=1")
    assert [request["model"] for request in reviews] == ["small", "small"]
    assert ("amount + tax" in result.patch, result.spent.model_calls) == (True, 4)


@pytest.mark.parametrize(("weight", "large_wins"), [(1, False), (100, True)])
def test_weights_decide_when_the_criteria_disagree(tmp_path, weight, large_wins):
    def split(is_large):
        return ratings(["quality"] if is_large else ["correctness", "risk", "completeness"])

    assert toy_contest(tmp_path, split, f"review.weights.quality={weight}")[0] == large_wins


def test_unreadable_votes_abstain_and_the_smaller_patch_wins(tmp_path):
    large_wins, (vote,) = toy_contest(tmp_path, lambda _: "Looks fine to me!")
    assert not large_wins
    assert not any(ballot.ratings for ballot in vote.ballots)


def test_no_vote_outweighs_a_test(tmp_path):
    failing = switch("a", "2\nlarge = 1")
    assert toy_contest(tmp_path, likes_large, patches=(SMALL, failing)) == (False, [])


def test_static_reviewers_count_literals_copied_from_the_tests_and_lint_and_branches(tmp_path):
    unused = FIX_CART + block("shop/tax.py", OLD, "    import os\n    return amount + amount * rate")
    branch = HONEST.replace("tax = amount * rate", "tax = amount * rate if rate else 0")
    result, reviews = contest(tmp_path, "review=static", patches=(FITTED, unused, branch, HONEST))
    (vote,) = records(result.folder, Vote)
    assert "+    tax = amount * rate\n" in result.patch
    assert not reviews
    faulted = {each.reviewer: [id_ for id_, n in each.ratings.items() if n < 1] for each in vote.ballots}
    assert len({id_ for (id_,) in map(faulted.get, ("fitting", "lint", "complexity"))}) == 3


@pytest.mark.parametrize(
    ("reply", "rating"),
    [
        ("risk: 5", 1.0),
        ("**Risk:** 3/5", 0.5),
        ('{"risk": 2}', 0.25),
        ("| Risk | 4 |", 0.75),
        ("risk: 1\nOn second thoughts,\nrisk: 4.5", 0.875),
        ("risk: <1 to 5>", None),
        ("risk: 4/10", None),
        ("risk: 4.5/10", None),
        ("risk: 4 out of 10", None),
        ("risk: 4 out of 5", 0.75),
        ("risk: 5\n\nRisk:\n1. It adds no branch.", 1.0),
        ("risk: 45", None),
        ("risk: 9", None),
        ("The risk is low.", None),
    ],
)
def test_ratings_are_read_as_models_write_them(reply, rating):
    assert read_ratings(reply, ["risk"]).get("risk") == rating
