"""Writing a reply as a series of batches that follows from the prompt and the seed alone.

Rounding depends on how tokens are cut into batches, so what a network predicts depends on that series, and on
nothing else. That makes a reply independent of earlier ones, and lets it reuse their batches exactly.
"""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_PROMPT_BATCH = 32
_TOP_K, _TOP_P, _MIN_P = 40, 0.95, 0.05  # As llama.cpp samples by default.
_GUESSES = {8: 7, 3: 3}
"""How many tokens to guess, by how many of the latest have stood together before."""

Odds = dict[int, float]
"""The tokens that may come next, the likeliest first, each with its logit less that of the first."""


class Batch(NamedTuple):
    """Tokens that the network reads at once. They replace whatever it has read from position `start` on."""

    start: int
    tokens: tuple[int, ...]
    predictions: int = 1
    """After how many of the last tokens the odds are wanted."""


Series = tuple[Batch, ...]
Predict = Callable[[Series], Sequence[Odds]]
"""Gives the predictions of a series' last batch."""


def decode(
    predict: Predict, prompt: Sequence[int], rng: Random, temperature: float, room: int
) -> Iterator[int]:
    """Tokens that continue `prompt`, without end. Up to `room` tokens in all, it reads guesses ahead."""
    text = list(prompt)
    series = tuple(
        Batch(at, tuple(text[at : at + _PROMPT_BATCH])) for at in range(0, len(text), _PROMPT_BATCH)
    )
    guessed: list[int] = []
    while True:
        for odds, guess in zip(predict(series), [*guessed, None], strict=True):
            text.append(_sample(odds, rng, temperature))
            yield text[-1]
            if text[-1] != guess:
                break
        guessed = _guess(text)[: max(room - len(text), 0)]
        series += (Batch(len(text) - 1, (text[-1], *guessed), 1 + len(guessed)),)


def reusable(read: Series, wanted: Series) -> int:
    """How many leading batches of `wanted`, bar its last, a network still holds once it has `read` others."""
    for index, (old, new) in enumerate(zip(read, wanted, strict=False)):
        if old.start < new.start:  # Guesses of the batch before, which are right now, were written over.
            return index - 1
        if old != new:
            return index
    return min(len(read), len(wanted) - 1)


def odds_of(logits: NDArray[np.float32]) -> Odds:
    """The few tokens that are likely enough to be sampled, out of the logits of all."""
    likeliest = np.sort(np.argpartition(logits, -_TOP_K)[-_TOP_K:])
    likeliest = likeliest[np.argsort(-logits[likeliest], kind="stable")]
    lags = logits[likeliest] - logits[likeliest[0]]
    weights = np.exp(lags)
    kept = (weights.cumsum() - weights < _TOP_P * weights.sum()) & (weights >= _MIN_P)
    return dict(zip(likeliest[kept].tolist(), lags[kept].tolist(), strict=True))


def _sample(odds: Odds, rng: Random, temperature: float) -> int:
    if not temperature:
        return next(iter(odds))
    return rng.choices(list(odds), [np.exp(lag / temperature) for lag in odds.values()])[0]


def _guess(text: list[int]) -> list[int]:
    """What followed the latest tokens before: a repair is mostly a copy."""
    for length, count in _GUESSES.items():
        latest = text[-length:]
        for end in range(len(text) - count, length - 1, -1):
            if text[end - length : end] == latest:
                return text[end : end + count]
    return []
