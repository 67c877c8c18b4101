from itertools import islice
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evo.models.decoding import Batch, decode, odds_of, reusable

PROMPT = list(range(50))


def held(series):
    """The tokens in a network that has read `series`."""
    text = []
    for batch in series:
        assert batch.start <= len(text)
        text[batch.start :] = batch.tokens
    return text


def copier(series):
    """Goes round the prompt, and now and then leaves out a token."""
    return [
        {(token + 1) % 50: 0.0, (token + 2) % 50: -2.0} for token in held(series)[-series[-1].predictions :]
    ]


def write(seed, room, temperature=1.0):
    asked = []

    def predict(series):
        asked.append(series)
        return copier(series)

    return list(islice(decode(predict, PROMPT, Random(seed), temperature, room), 40)), asked


@settings(max_examples=30)
@given(st.integers())
def test_guesses_save_batches_and_change_no_token(seed):
    (plain, slow), (guessed, quick) = write(seed, room=0), write(seed, room=90)
    assert guessed == plain
    assert len(quick) < len(slow) == 40
    assert all(len(held(series)) <= 90 for series in quick)


def test_no_temperature_takes_the_likeliest():
    assert write(0, room=90, temperature=0)[0] == PROMPT[:40]


@given(st.integers(), st.integers(), st.data())
def test_what_is_reused_is_what_would_be_read(one, other, data):
    read, wanted = (data.draw(st.sampled_from(write(seed, room=90)[1])) for seed in (one, other))
    kept = reusable(read, wanted)
    assert kept >= 1
    assert read[:kept] == wanted[:kept]
    assert held(read)[: wanted[kept].start] == held(wanted)[: wanted[kept].start]


def test_a_guess_that_was_written_over_is_read_again():
    common = Batch(0, (1, 2)), Batch(2, (3, 4, 5), 3)
    assert reusable((*common, Batch(3, (9,))), (*common, Batch(5, (6,)))) == 1
    assert reusable((*common, Batch(5, (6,))), (*common, Batch(3, (9,)))) == 2


@pytest.mark.parametrize(
    ("chances", "kept"),
    [([0.2, 0.7, 0.1], [1, 0, 2]), ([0.9, 0.06, 0.04], [0, 1]), ([0.9, *[0.02] * 5], [0])],
)
def test_unlikely_tokens_are_left_out(chances, kept):
    assert list(odds_of(np.log([*chances, *[1e-9] * 50], dtype=np.float32))) == kept
