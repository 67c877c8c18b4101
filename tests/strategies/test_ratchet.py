from dataclasses import replace

import pytest

from evo.conformance.toy import FILES, SWITCHES, Switchboard, switch
from evo.core.errors import InputError, ProviderError
from evo.core.evaluation import Evaluation
from evo.core.report import Finding, Line
from evo.experiment.composer import Composer
from evo.experiment.ensemble import assemble
from evo.experiment.settings import Settings
from evo.journal.ratchet import Approach, Coverage, Halted, Kept, Spike, leading_to
from evo.operators.spikes import regressions
from evo.runtime import Budget
from tests.strategies.bench import configured, play

DEAD = "m.py\n<<<<<<< SEARCH\nf = 0\n=======\nf = 0\nunused = 1\n>>>>>>> REPLACE\n"
ELSEWHERE = "n.py\n<<<<<<< SEARCH\n=======\nf = 1\n>>>>>>> REPLACE\n"
A_IS_ON = {"m.py": FILES["m.py"].replace("a = 0", "a = 1")}


def rounds(*each):
    """A model that states the hypotheses of each round, and carries each out with its edit."""
    edits = {idea: edit for one in each for idea, edit in one.items()}

    def say(asked):
        if asked.kind == "hypotheses":
            ideas = each[min(int(asked.place.partition("/")[2]), len(each) - 1)]
            return "".join(f"{number}. {idea}\n" for number, idea in enumerate(ideas, 1))
        return edits.get(asked.prompt.partition("# Your part\n\n")[2].partition("\n")[0], "")

    return say


def ratchet(folder, *each, keys=("strategy.reverts=1",), **parts):
    return play(folder, configured("ratchet", "strategy.fixes=0", *keys), rounds(*each), **parts)


def subjects(played):
    return [each.message.partition("\n")[0] for each in leading_to(played.winner.id, played.records(Kept))]


def test_each_gain_is_one_commit_on_the_last_and_no_model_judges(tmp_path):
    played, asked = ratchet(tmp_path, *({f"Set {name}.": switch(name)} for name in SWITCHES))
    assert played.stop_reason == "solved"
    assert subjects(played) == [f"Set {name}" for name in SWITCHES]
    assert [line for line in played.records(Kept)[1].diff.splitlines() if line[:2] in ("-b", "+b", "+a")] == [
        "-b = 0",
        "+b = 1",
    ]
    assert {each.kind for each in asked} == {"hypotheses", "propose"}


def test_a_spike_that_mends_more_than_it_breaks_is_reverted(tmp_path):
    greedy = {"Swap": switch("a", 0, 1) + switch("b") + switch("c") + switch("d")}
    played, _ = ratchet(tmp_path, greedy, files=A_IS_ON)
    assert played.winner == played.start
    assert played.records(Spike)[0].approach.outcome == "That broke a."


def test_at_the_end_of_the_budget_it_hands_in_its_head_and_not_the_fittest(tmp_path):
    spikes = {"Swap": switch("a", 0, 1) + switch("b") + switch("c") + switch("d"), "Careful": switch("e")}
    played, asked = ratchet(tmp_path / "all", spikes, files=A_IS_ON)
    assert [each.kind for each in asked[:4]] == ["hypotheses", "propose", "propose", "hypotheses"]
    before = sum(3 * (1 + each.seed % 100) / 10_000 for each in asked[:3])
    cut, _ = ratchet(tmp_path / "cut", spikes, files=A_IS_ON, budget=Budget(usd=before + 0.0299))
    assert (cut.stop_reason, cut.winner.id, subjects(cut)) == ("usd", played.winner.id, ["Careful"])


def test_a_run_that_is_cut_short_has_its_head_to_hand_in(tmp_path):
    class CutShort:
        async def search(self, run, start):
            with pytest.raises(ProviderError):
                await configured("ratchet", "strategy.fixes=0").search(run, start)
            assert run.best.beats(run.head)
            return run.head

    able = rounds(
        {"Swap": switch("a", 0, 1) + switch("b") + switch("c") + switch("d"), "Careful": switch("e")}
    )

    def say(asked):
        if asked.place == "hypotheses/1":
            raise ProviderError("It is down.")
        return able(asked)

    assert subjects(play(tmp_path, CutShort(), say, files=A_IS_ON)[0]) == ["Careful"]


class Linted(Switchboard):
    async def evaluate(self, candidate, **how):
        untidy = [Finding(Line("m.py", 1), "untidy")] * candidate["m.py"].count("b = 1")
        return replace(await super().evaluate(candidate, **how), findings=tuple(untidy))


class Untraced(Switchboard):
    async def coverage(self, candidate, parent):
        return None


@pytest.mark.parametrize(
    ("loser", "winner", "judge"),
    [
        pytest.param(switch("b"), switch("a") + DEAD, Linted, id="regressions before coverage"),
        pytest.param(switch("b") + DEAD, switch("a") + ELSEWHERE, Switchboard, id="coverage before files"),
        pytest.param(switch("b") + ELSEWHERE, switch("a"), Switchboard, id="files before more tests"),
        pytest.param(switch("b"), switch("a") + switch("c"), Switchboard, id="then more tests"),
        pytest.param(switch("b") + ELSEWHERE, switch("a") + DEAD, Untraced, id="no tracer"),
        pytest.param(switch("a"), "".join(map(switch, "abcde")) + ELSEWHERE, Linted, id="a pass first"),
    ],
)
def test_the_winner_of_a_round(tmp_path, loser, winner, judge):
    played, _ = ratchet(tmp_path, {"Loser": loser, "Winner": winner}, judge=judge(), budget=Budget(2))
    assert subjects(played) == ["Winner"]
    assert [each.fate for each in played.records(Spike)] == ["outdone", "kept"]


def test_coverage_is_journaled_and_measured_only_between_rivals(tmp_path):
    played, _ = ratchet(tmp_path, {"A": switch("a"), "B": switch("b") + DEAD}, {"C": switch("c")})
    assert sorted(each.share for each in played.records(Coverage)) == [0.5, 1]


class Scoring(Switchboard):
    async def evaluate(self, candidate, **how):
        return Evaluation("score", None, (), 1, 1, 1, score="".join(candidate.values()).count("= 1"))


def test_on_a_scored_task_the_best_score_wins(tmp_path):
    spikes = {"Small": switch("a"), "Large": switch("b") + ELSEWHERE}
    played, _ = ratchet(tmp_path, spikes, {"None": ""}, judge=Scoring(), stop_when_solved=False)
    assert (subjects(played), played.winner.evaluation.score) == (["Large"], 2)


def test_the_breaker_counts_reverts_in_a_row(tmp_path):
    plans = [{f"Try {n}": switch("b") if n == 2 else switch("a", n + 2)} for n in range(9)]
    played, _ = ratchet(tmp_path, *plans, keys=["strategy.reverts=3"])
    assert [each.fate for each in played.records(Spike)] == ["failed"] * 2 + ["kept"] + ["failed"] * 3
    assert (played.records(Halted), played.stop_reason) == ([Halted(3)], "exhausted")


def test_a_failed_approach_is_shown_and_never_spiked_again(tmp_path):
    again = {"**set a to  `7`**": switch("a", 8), "Set b": switch("b")}
    played, asked = ratchet(tmp_path, {"Set a to 7.": switch("a", 7)}, again, keys=[], budget=Budget(2))
    assert [each.approach.hypothesis for each in played.records(Spike)] == ["Set a to 7.", "Set b"]
    assert all("Set a to 7." in each.prompt and "mended nothing" in each.prompt for each in asked[2:])
    assert "+a = 7" in asked[3].prompt


def test_failures_of_earlier_runs_come_in_by_the_config(tmp_path):
    strategy = configured("ratchet", "strategy.failed=[{hypothesis: Set a, diff: '', outcome: It broke.}]")
    assert strategy.failed == (Approach("Set a", "", "It broke."),)
    played, asked = play(tmp_path, strategy, rounds({"Set a": switch("a"), "Set b": switch("b")}), Budget(1))
    assert subjects(played) == ["Set b"]
    assert "It broke." in asked[0].prompt


def test_an_idea_whose_edit_was_refused_may_be_tried_again(tmp_path):
    played, _ = ratchet(tmp_path, {"Set a": "Gladly."}, keys=["strategy.reverts=2"])
    assert [(each.approach.hypothesis, each.fate) for each in played.records(Spike)] == [
        ("Set a", "untested")
    ] * 2


def test_with_no_readable_hypothesis_the_spikes_get_the_task_as_written(tmp_path):
    played, asked = play(tmp_path, configured("ratchet"), lambda _: "Well. " + "\n" + switch("a"), Budget(3))
    assert [each.kind for each in asked if "# Your part" not in each.prompt] == ["hypotheses"] + [
        "propose"
    ] * 3
    assert subjects(played) == ["Change m.py"]


def test_a_commit_message_holds_no_control_code(tmp_path):
    replies = {"hypotheses": "1. Set \x1b[2Ja\x07"}
    played, _ = play(tmp_path, configured("ratchet"), lambda it: replies.get(it.kind, switch("a")), Budget(1))
    assert subjects(played) == ["Set [2Ja"]


def test_tests_that_a_mended_build_brings_to_light_are_no_regressions():
    before = Evaluation(tests_passed=1, failing=frozenset(["test_new.py"]))
    after = Evaluation(failing=frozenset(["test_new.py::test_a", "test_old.py::test_a"]))
    assert regressions(before, after) == ["test_old.py::test_a"]
    assert not regressions(Evaluation(failing=frozenset(["lib.rs: mismatched types"])), after)


@pytest.mark.parametrize("key", ["review=panel", "review=static"])
def test_a_review_is_refused(key):
    with pytest.raises(InputError, match="asks no reviewer"):
        assemble(
            Settings.of(
                Composer(["strategy=ratchet", "models=scripted", "models.fast.replies=x", key]).single()
            )
        )


@pytest.mark.parametrize("models", ["offline", "scripted"])
def test_by_default_it_checks_types_and_ci_asks_no_panel(models):
    ours, usual = (
        Settings.of(Composer([f"strategy={name}", f"models={models}", "ci=true"]).single())
        for name in ("ratchet", "evolve")
    )
    assert (ours.least_confidence, "types" in ours.stages, "types" in usual.stages) == (
        None,
        True,
        False,
    )
