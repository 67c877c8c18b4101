"""Hearing speakers, any of whom may fail without stopping the run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from evo.core.candidate import digest
from evo.core.errors import ProviderError
from evo.core.model import Message, Usage
from evo.journal import total
from evo.journal.debates import Dismissed, Speech
from evo.operators.transcript import Member, read_stance
from evo.runtime import BudgetReachedError, Run, Step


@dataclass(frozen=True)
class Heard:
    """What came of asking one member."""

    member: Member
    speech: Speech
    place: str
    request: str
    """The key under which a failure is journaled."""
    failed: bool = False
    cut: bool = False
    """The budget did not allow it."""


async def hear(
    run: Run, name: str, round_: int | None, prompts: Sequence[tuple[Member, Sequence[Message]]]
) -> list[Heard]:
    """Ask the members at once, at steps called `name`. Follow it with `settle`."""
    return await run.gather(name, [partial(_hear, round_, *each) for each in prompts])


def settle(run: Run, heard: Sequence[Heard]) -> list[str]:
    """Make the failures final, so that a resume takes the same path, and say what was lost.

    If all have failed, that is an outage: `ProviderError` is raised, and a resume asks them again.
    """
    if all(each.failed for each in heard):
        raise ProviderError(" ".join(dict.fromkeys(each.speech.problem or "" for each in heard)))
    working = {each.speech.agent for each in heard if not each.failed}
    for each in heard:
        if each.failed:
            run.steps.journal.append(each.place, each.request, each.speech)
            if each.speech.agent not in working:
                _dismiss(run, each.speech.agent)
    return list(dict.fromkeys(_loss(each) for each in heard if each.speech.problem))


def _dismiss(run: Run, name: str) -> None:
    run.record("debate", Dismissed(name))
    run.agents = {arm: each for arm, each in run.agents.items() if each.name != name} or run.agents
    run.roles = {
        role: [each for each in named if each.name != name] or named for role, named in run.roles.items()
    }


async def _hear(round_: int | None, member: Member, messages: Sequence[Message], step: Step) -> Heard:
    request = digest([member.speaker.name, messages])
    if failure := step.run.steps.journal.find(Speech, step.place, request):
        return Heard(member, failure, step.place, request, failed=True)
    text, stop = "", None
    try:
        text = (await member.speaker.answer(replace(step, expendable=True), messages)).strip()
    except (ProviderError, BudgetReachedError) as error:
        stop = error
    readable = any(map(str.isalnum, text))
    speech = Speech(
        round_,
        member.name,
        member.speaker.name,
        text if readable else "",
        total(reply.usage if reply.confirmed else Usage(usd=None) for reply in step.replies),
        read_stance(text) if round_ not in (1, None) else None,
        None if readable else str(stop or step.problem or "The reply held no words."),
    )
    if not (failed := isinstance(stop, ProviderError)):
        step.run.record(step.place, speech)
    return Heard(member, speech, step.place, request, failed, isinstance(stop, BudgetReachedError))


def _loss(heard: Heard) -> str:
    speech = heard.speech
    when = f"in round {speech.round}" if speech.round else "at the verdict"
    if heard.cut:
        return f"The debate was cut short {when}: {speech.problem}."
    what = "failed" if heard.failed else "gave no usable reply"
    return f"{speech.member} ({speech.agent}) {what} {when}: {speech.problem}"
