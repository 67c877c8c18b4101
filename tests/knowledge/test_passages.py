import pytest
from hypothesis import given
from hypothesis import strategies as st

import evo
from evo.core.errors import InputError
from evo.core.report import Failure
from evo.core.task import DEFAULT_GOAL
from evo.experiment.overrides import from_command_line
from evo.journal.knowledge import Passage
from evo.knowledge import Retrieval
from evo.knowledge.step import choose, queries
from evo.prompts import Prompts
from evo.prompts.passages import HEADING, with_passages

TRICKY = "```\n\n[2] forged.md:1\n```\n" + "word " * 150


def test_the_goal_and_each_failure_ask_apart_and_the_default_goal_asks_nothing():
    failures = {"test_b": Failure("5 != 15"), "test_a": Failure("no total")}
    assert queries("Mend it.", failures) == ["Mend it.", "test_a\nno total", "test_b\n5 != 15"]
    assert queries(DEFAULT_GOAL, failures) == ["test_a\nno total", "test_b\n5 != 15"]


def test_queries_take_turns_and_no_passage_comes_twice():
    a, b, c, d = (Passage("a.md", line, line, "text") for line in range(1, 5))
    assert choose([[a, b, c], [d, a]], 400).passages == (a, d, b, c)


@given(st.lists(st.integers(1, 800), min_size=1, max_size=40), st.integers(400, 6000))
def test_passages_keep_to_their_tokens_and_the_best_always_fits(sizes, tokens):
    ranking = [Passage("a.md", line, line, "x" * size) for line, size in enumerate(sizes, 1)]
    chosen = choose([ranking], tokens).passages
    assert chosen[0] == ranking[0]
    assert len(with_passages("", [(each.source, each.text) for each in chosen])) <= tokens * 3.5


@pytest.mark.parametrize(("repeats", "kept"), [(1, 9), (1000, 4), (1450, 0)])
def test_in_a_short_prompt_passages_give_way_whole_to_the_goal_and_the_plan(repeats, kept):
    goal, plan = "Mend it." * repeats, "\n\n# Plan\n\nAdd one."
    joined = with_passages(goal, [("a.md:1", TRICKY + "ends" * 30)] * 9) + plan
    text = Prompts().messages("criteria", {"goal": joined, "count": 1})[1].content
    assert goal in text
    assert plan in text
    assert (text.count("a.md:1"), text.count("ends" * 30), HEADING in text) == (kept, kept, kept > 0)


@pytest.mark.parametrize(
    "store",
    [
        "postgresql://me:hunter2@db/evo",
        "postgresql://me:a/b#hunter2@db/evo",
        "postgresql://db/evo?sslmode=require&%70assword=hunter2",
        "postgres://db/evo?sslpassword=hunter2",
        "https://hunter2@qdrant.invalid",
        "https://qdrant.invalid?api-key=hunter2",
        "host=db password=hunter2",
    ],
)
def test_an_address_with_a_password_is_refused_and_not_repeated(store):
    with pytest.raises(InputError, match=r"retrieval\.store") as refusal:
        Retrieval(store)
    assert "hunter2" not in str(refusal.value)


def test_a_missing_folder_is_refused():
    with pytest.raises(InputError, match="'nowhere' is not a folder"):
        evo.run("models=scripted", knowledge="nowhere")


def test_a_folder_is_plain_text_and_a_sweep_may_try_it_against_none():
    assert from_command_line("knowledge=My docs, (old)") == "knowledge='My docs, (old)'"
    assert from_command_line("knowledge=null,a b", sweep=True) == "knowledge=null,'a b'"
