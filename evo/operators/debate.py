"""Debates: members state their positions and answer one another, and a chairman gives the verdict."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from evo.core.brief import Brief
from evo.core.model import Message
from evo.journal.debates import Adjourned, Debate, Seat, Style
from evo.operators.compression import TOKENS, compress
from evo.operators.hearing import Heard, hear, settle
from evo.operators.transcript import CHAIRMAN, Member, Transcript
from evo.runtime import Run, Speaker


async def debate(
    run: Run,
    brief: Brief,
    members: Sequence[Member],
    *,
    rounds: int,
    style: Style = "standard",
    tokens: int | None = TOKENS,
    early_stop: bool = True,
) -> Transcript:
    """Round 1 is each member's own position, and later rounds answer the others.

    A speaker sees the latest round whole, and `tokens` of those before it. A member that fails leaves, and a
    budget that runs out ends the debate; either degrades it. Raises `ProviderError` if all of a round fail.
    """
    seats = tuple(Seat(each.name, each.persona, each.speaker.name) for each in members)
    run.record("debate", Debate(brief.goal, style, rounds, seats))
    so_far = Transcript(tuple(members), tokens=tokens)
    for number in range(1, rounds + 1):
        ask = _prompter("debate", run, brief, so_far)
        prompts = [(each, ask(name=each.name, persona=each.persona, style=style)) for each in so_far.members]
        heard = await hear(run, "debate", number, prompts)
        so_far = _after(so_far, heard, settle(run, heard))
        if any(each.cut for each in heard) or len(so_far.members) < 2 or (early_stop and so_far.agreed):
            break
    run.record("debate", Adjourned(so_far.agreed, so_far.degraded))
    return so_far


async def verdict(run: Run, brief: Brief, transcript: Transcript, chairman: Speaker) -> str:
    """The chairman's decision; empty if there is no readable one. If it fails, a member's agent stands in."""
    if not transcript.rounds:
        return ""
    messages = _prompter("verdict", run, brief, transcript)(degraded=transcript.degraded)
    speakers = {each.name: each for each in (chairman, *(member.speaker for member in transcript.members))}
    heard: list[Heard] = []
    for speaker in speakers.values():
        heard += await hear(run, "verdict", None, [(Member(CHAIRMAN, "", speaker), messages)])
        if not heard[-1].failed:
            break
    run.record("verdict", Adjourned(transcript.agreed, (*transcript.degraded, *settle(run, heard))))
    return heard[-1].speech.text


def _after(so_far: Transcript, heard: Sequence[Heard], reasons: Sequence[str]) -> Transcript:
    speeches = tuple(each.speech for each in heard if each.speech.text)
    return replace(
        so_far,
        members=tuple(each.member for each in heard if not each.failed),
        rounds=(*so_far.rounds, speeches) if speeches else so_far.rounds,
        degraded=(*so_far.degraded, *reasons),
    )


def _prompter(kind: str, run: Run, brief: Brief, so_far: Transcript) -> Callable[..., list[Message]]:
    """All get the same code and the same transcript, so that they argue about the same thing."""
    has_code = any(brief.parent.candidate.get(path) for path in run.editable.paths)
    shared = {
        "paths": run.editable.paths if has_code else (),
        "rounds": compress(so_far.rounds, so_far.tokens),
        # What stands in for a failure there says that the code falls short, which a question does not imply.
        **({"failures": {}} if run.blind else {}),
    }
    return lambda **own: run.prompts.about(kind, brief, run.step("excerpts").rng, **shared, **own)
