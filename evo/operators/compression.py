"""Fitting a debate's earlier rounds into a token budget, by choosing sentences. No model is called."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evo.journal.debates import Speech
from evo.operators.transcript import read_stance
from evo.prompts.prompts import CHARACTERS_PER_TOKEN

TOKENS = 250
GAP = " […] "

_LONGEST = 400
_FRAME = len(":\n```\n\n```\n\n")
"""What a prompt puts around a speech, beside the member's name."""
_PIECE = re.compile(
    r"^ *```.*?^ *```|\S[^\n]*?(?:(?<!\d)[.!?](?=\s)|[。\uff01\uff1f]|$)", re.MULTILINE | re.DOTALL
)
_HEADING = re.compile(r"#.*|\*\*[^*.]{1,30}\*\*:?|\W+")
_WORD = re.compile(r"\w{4,}|\d+")
_DISPUTE = re.compile(
    r"\b(?:disagree|object|wrong|flaw|risk|concern|overlook|ignor|fail|mistak)"
    r"|\b(?:but|however|instead|not|cannot|never|unless)\b|n't\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Sentence:
    round: int
    member: str
    number: int
    text: str
    words: frozenset[str]
    weight: int

    @property
    def size(self) -> int:
        return len(self.text) + len(GAP)


def compress(rounds: Sequence[Sequence[Speech]], tokens: int | None) -> list[dict[str, str]]:
    """Each round's texts by member: the latest round whole, and those before it within `tokens`.

    What is kept is quoted, in its order: first each position that a member has not stated again, the newest
    first, and then the sentences that add the most new words for their length. Objections count double.
    """
    whole = [{each.member: each.text for each in speeches} for speeches in rounds]
    size = sum(len(name) + _FRAME + len(text) for texts in whole[:-1] for name, text in texts.items())
    if tokens is None or size <= tokens * CHARACTERS_PER_TOKEN:
        return whole
    sentences = [
        each for at, texts in enumerate(whole) for name in texts for each in _split(at, name, texts[name])
    ]
    kept = _choose(sentences, len(whole) - 1, tokens * CHARACTERS_PER_TOKEN)
    shown: list[dict[str, str]] = [{} for _ in whole[1:]]
    for before, each in zip([None, *sentences], sentences, strict=False):
        if each in kept:
            so_far = shown[each.round].get(each.member, "")
            joint = "\n" if not each.number or before in kept else GAP
            shown[each.round][each.member] = f"{so_far}{joint}{each.text}".strip()
    return [*shown, whole[-1]]


def _split(round_: int, member: str, text: str) -> Iterator[_Sentence]:
    """Sentences, items and code blocks, less headings and the vote, which the latest round has overtaken."""
    pieces = (piece.strip() for piece in _PIECE.findall(text))
    said = (
        each
        for each in pieces
        if not _HEADING.fullmatch(each) and (len(each) > 20 or read_stance(each) is None)
    )
    for number, piece in enumerate(said):
        cut = piece if len(piece) <= _LONGEST else piece[:_LONGEST] + GAP.rstrip()
        words = frozenset(_WORD.findall(cut.casefold()))
        yield _Sentence(round_, member, number, cut, words, 2 if _DISPUTE.search(cut) else 1)


def _choose(sentences: Sequence[_Sentence], latest: int, room: float) -> set[_Sentence]:
    known = {word for each in sentences if each.round == latest for word in each.words}
    last_said = {(each.member, each.text): each for each in sentences}
    left = [each for each in last_said.values() if each.round < latest]
    kept: set[_Sentence] = set()
    framed: set[tuple[int, str]] = set()

    def cost(each: _Sentence) -> int:
        return each.size + (0 if (each.round, each.member) in framed else len(each.member) + _FRAME)

    def worth(each: _Sentence) -> tuple[int, float]:
        return (0 if each.number else 1 + each.round), each.weight * len(each.words - known) / cost(each)

    while left := [each for each in left if each not in kept and cost(each) <= room and any(worth(each))]:
        best = max(left, key=worth)
        room -= cost(best)
        kept.add(best)
        framed.add((best.round, best.member))
        known |= best.words
    return kept
