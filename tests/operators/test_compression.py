import pytest
from hypothesis import given
from hypothesis import strategies as st

from evo.core.model import Usage
from evo.journal.debates import Speech
from evo.operators.compression import GAP, compress
from evo.operators.transcript import read_stance
from evo.prompts.prompts import CHARACTERS_PER_TOKEN

FILLER = "This matter deserves careful thought from everyone here. " * 12
TEXTS = st.lists(st.sampled_from(["word", "other", "but", "7", ". ", " ", "\n", "```", "# "]), max_size=80)


def spoken(*rounds):
    return [[Speech(1, name, "m", text, Usage()) for name, text in texts.items()] for texts in rounds]


def test_positions_and_objections_outlast_filler_and_repeats():
    first = {
        "a": f"## Position\n**Summary**\nUse a queue. {FILLER}Nightly batches suffice.\nAGREE: no",
        "b": f"Use threads. {FILLER}However, a queue loses orders on restart. {FILLER}",
    }
    latest = {"a": f"Nightly batches suffice. {FILLER}", "b": "Use threads."}
    assert compress(spoken(first, latest), 40) == [
        {"a": "Use a queue.", "b": f"{GAP.lstrip()}However, a queue loses orders on restart."},
        latest,
    ]


def test_what_fits_is_left_alone():
    rounds = [{"a": "One.\nAGREE: no"}, {"a": FILLER * 9}]
    assert compress(spoken(*rounds), 20) == rounds
    assert compress(spoken(*rounds[::-1]), None) == rounds[::-1]


@given(st.lists(st.dictionaries(st.sampled_from("abc"), TEXTS.map("".join)), min_size=1), st.integers(0, 60))
def test_the_latest_round_is_whole_and_the_rest_are_quotes_within_the_budget(rounds, tokens):
    *earlier, latest = compress(spoken(*rounds), tokens)
    assert latest == rounds[-1]
    assert sum(len(text) for texts in earlier for text in texts.values()) <= tokens * CHARACTERS_PER_TOKEN
    for shown, said in zip(earlier, rounds[:-1], strict=True):
        for name, text in shown.items():
            assert all(word in said[name] for word in text.replace(GAP.strip(), " ").split())


@pytest.mark.parametrize(
    ("text", "stance"),
    [
        ("**Agree:** Yes.", True),
        ("AGREE: yes\nOn reflection, AGREE: no", False),
        ("DISAGREE: yes", None),
        ("AGREE: yes/no", None),
        ("I agree: nobody knows.", None),
    ],
)
def test_a_stance_is_read_or_abstains(text, stance):
    assert read_stance(text) is stance
