import itertools

import pytest

import evo
from evo.journal.records import Vote
from evo.operators.review import read_ratings
from tests.standin import StandIn
from tests.tasks import FIX_CART, block, endpoint, prompt, records, task_folder

OLD = "    return amount - amount * rate"
FITTED = FIX_CART + block("shop/tax.py", OLD, "    return 15")
HONEST = FIX_CART + block("shop/tax.py", OLD, "    tax = amount * rate\n    return amount + tax")
CRITERIA = ("correctness", "completeness", "risk", "quality")


def contest(tmp_path, review, *keys, patches=(FITTED, HONEST)):
    """All `patches` are under way at once, and `review` answers for the panel."""
    waiting = itertools.cycle(patches)

    def answer(request):
        return review(prompt(request)) if "You review a patch" in prompt(request) else next(waiting)

    with StandIn(answer) as server:
        limits = [f"window={len(patches)}", f"budget.candidates={len(patches)}"]
        result = evo.run(*endpoint(server), *limits, *keys, task=task_folder(tmp_path))
    return result, [request for request in server.requests if "You review a patch" in prompt(request)]


def discerning(text):
    return "\n".join(f"{criterion}: {1 if 'return 15' in text else 5}" for criterion in CRITERIA)


@pytest.mark.parametrize("method", ["borda", "weighted_borda", "approval"])
def test_the_panel_can_prefer_a_larger_patch(tmp_path, method):
    result, reviews = contest(tmp_path, discerning, "review=panel", f"review.method={method}")
    (vote,) = records(result.folder, Vote)
    assert "amount + tax" in result.patch
    assert sorted(ballot.reviewer for ballot in vote.ballots) == sorted(CRITERIA)
    assert result.spent.model_calls == 2 + len(reviews) == 4


def test_a_model_does_not_review_its_own_patch(tmp_path):
    _, reviews = contest(tmp_path, discerning, "review=panel", "router=fixed", "router.strong_share=1")
    assert [request["model"] for request in reviews] == ["small", "small"]


def test_weights_decide_when_the_criteria_disagree(tmp_path):
    def split(text):
        likes = ["quality"] if "return 15" in text else ["correctness", "risk", "completeness"]
        return "\n".join(f"{criterion}: {5 if criterion in likes else 1}" for criterion in CRITERIA)

    result, _ = contest(tmp_path, split, "review=panel", "review.weights.quality=100")
    assert "return 15" in result.patch


def test_unreadable_votes_abstain_and_the_smaller_patch_wins(tmp_path):
    result, _ = contest(tmp_path, lambda _: "Looks fine to me!", "review=panel")
    assert "return 15" in result.patch
    assert all(not ballot.ratings for ballot in records(result.folder, Vote)[0].ballots)


def test_no_vote_outweighs_a_test(tmp_path):
    result, reviews = contest(tmp_path, discerning, "review=panel", patches=(FITTED, FIX_CART))
    assert result.solved
    assert not reviews


def test_static_reviewers_see_a_literal_copied_from_the_tests(tmp_path):
    result, reviews = contest(tmp_path, discerning, "review=static")
    assert "amount + tax" in result.patch
    assert not reviews


@pytest.mark.parametrize(
    "worse",
    [
        "    import os\n    return amount + amount * rate",
        "    tax = amount * rate if rate else 0\n    return amount + tax",
    ],
)
def test_static_reviewers_count_lint_and_branches(tmp_path, worse):
    patches = (FIX_CART + block("shop/tax.py", OLD, worse), HONEST)
    result, _ = contest(tmp_path, discerning, "review=static", patches=patches)
    (vote,) = records(result.folder, Vote)
    assert "+    tax = amount * rate\n" in result.patch
    assert len(set(vote.points.values())) == 2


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
