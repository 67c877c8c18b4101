"""All that a journal says of one proposal."""

from pathlib import Path

from pydantic import ValidationError

from evo import journal
from evo.core.candidate import digest
from evo.core.errors import InputError
from evo.core.evaluation import Evaluation
from evo.core.model import Message
from evo.journal import Entry, opening
from evo.journal.records import SCREEN, Call, Proposed, Rating, Vote
from evo.serve.service.catalogue import NotFoundError
from evo.serve.service.shape import Shape, Text
from evo.serve.service.updates import Proposal, as_proposal

_JUDGED_AT = (SCREEN, "blind", "evaluate", "confirm", "final")


class Turn(Shape):
    """One message of a prompt."""

    role: Text
    content: Text


class Exchange(Shape):
    """One model call, or one turn of an agent."""

    model: Text
    prompt: list[Turn]
    """Without what the exchange before it has shown."""
    reply: Text
    actions: list[Text]
    """The tools that it used."""
    tokens: int
    usd: float | None


class Tests(Shape):
    """What the cascade found, the last time that it ran."""

    stage: Text
    rejected: Text | None
    tests_passed: int
    tests_total: int
    score: float | None
    provisional: bool
    """Only the tests that could tell were run."""
    failing: dict[Text, Text]
    """Each failing test, with its message if that was kept."""
    findings: list[Text]


class Review(Shape):
    """One reviewer's verdict."""

    reviewer: Text
    ratings: dict[Text, float]
    """From 0 to 1, by criterion; empty if it abstained."""
    comment: Text


class CandidateInfo(Shape):
    """A proposal: what was asked, what came back, and what became of it."""

    proposal: Proposal
    reason: Text | None
    """Why it was refused or rejected."""
    diff: Text
    """Against its first parent."""
    exchanges: list[Exchange]
    tests: Tests | None
    reviews: list[Review]
    points: float | None
    """In the vote among the finalists, if it stood in one."""
    won: bool


def candidate(folder: Path, index: int) -> CandidateInfo:
    """The proposal `index` of the run in `folder`."""
    try:
        return _candidate(folder, index)
    except (LookupError, ValidationError):
        raise InputError(f"The journal in {folder} holds a record that evo cannot read.") from None


def _candidate(folder: Path, index: int) -> CandidateInfo:
    place = f"propose/{index}"
    entries = _find(folder, opening(Proposed, place), opening(Call, place), opening(Rating), opening(Vote))
    if not (proposals := [each for each in entries if each.holds(Proposed)]):
        raise NotFoundError(f"The run has no proposal {index}.")
    proposed = proposals[-1].parse(Proposed)
    id_ = proposed.candidate or ""
    ratings = {each.place: each for each in entries if each.holds(Rating) and each.data["candidate"] == id_}
    votes = [each.parse(Vote) for each in entries if each.holds(Vote) and id_ in each.data["points"]]
    wanted = [opening(Evaluation, at, digest(id_)) for at in _JUDGED_AT] + [
        opening(Call, at) for at in ratings
    ]
    more = _find(folder, *wanted) if id_ else []
    comments = {each.place: each.data["reply"]["text"] for each in more if each.holds(Call)}
    verdicts = [each.parse(Evaluation) for each in more if each.holds(Evaluation)]
    return CandidateInfo(
        proposal=as_proposal(proposals[-1]),
        reason=proposed.reason,
        diff=proposed.diff,
        exchanges=_exchanges([each.parse(Call) for each in entries if each.holds(Call)]),
        tests=_tests(verdicts[-1]) if verdicts else None,
        reviews=[Review(**each.data, comment=comments.get(at, "")) for at, each in ratings.items()],
        points=votes[-1].points[id_] if votes else None,
        won=bool(votes) and votes[-1].winner == id_,
    )


def _find(folder: Path, *openings: bytes) -> list[Entry]:
    return [entry for entry, _ in journal.read_on(folder, 0, *openings)]


def _exchanges(calls: list[Call]) -> list[Exchange]:
    exchanges = []
    before: tuple[Message, ...] = ()
    for call in calls:
        messages, reply = call.request.messages, call.reply
        new = messages[len(before) :] if messages[: len(before)] == before else messages
        exchanges.append(
            Exchange(
                model=call.model,
                prompt=[Turn.model_validate(each) for each in new],
                reply=reply.text,
                actions=[*reply.actions, *(f"{each.name} {each.arguments}" for each in reply.calls)],
                tokens=reply.usage.tokens,
                usd=reply.usage.usd,
            )
        )
        before = messages
    return exchanges


def _tests(found: Evaluation) -> Tests:
    messages = {test: failure.message for test, failure in found.failures.items()}
    failing = {test: messages.get(test, "") for test in sorted(found.failing)}
    findings = [f"{each.line.path}:{each.line.number}: {each.message}" for each in found.findings]
    return Tests.model_validate(vars(found) | {"failing": failing, "findings": findings})
