"""The manager's plan as text: reading tickets from it, and writing them out again."""

import re
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from evo.journal.team import Order, Split

_LONGEST_TITLE, _LONGEST_INSTRUCTION = 100, 3000
_FLAGS = re.IGNORECASE | re.MULTILINE
_ID = r"(?:(?:ticket|task) ?[#T]?|T-?)"
_REST = r"(\d{1,4})[*_\] ]*(?:[:.)\N{EN DASH}\N{EM DASH}-]|$)(.*)"
_HEADINGS = (
    re.compile(rf"^ *(?:#+[*_\[ ]*{_ID}|##+[*_ ]*){_REST}", _FLAGS),
    re.compile(rf"^ *(?:\d+[.)]|-)?[*_\[ ]*{_ID}{_REST}", _FLAGS),
)
"""The first of these that is found at all marks the tickets, so that one can mention another in a list."""
_WORD = r"(?:needs|depends(?:[ _]on)?|dependenc(?:y|ies))"
_NEEDS = re.compile(rf"(?:^[-*_ ]*|\(){_WORD}[*_ ]*(?::|(?={_ID}\d))([^)\n]*)\)?", _FLAGS)
_NOTHING = re.compile(r"\W*(?:$|no(?:ne|thing)?\b|n/a)", re.IGNORECASE)


def read_split(reply: str, most: int, first: int = 1) -> Split:
    """The tickets in `reply`, numbered on from `first`; or else one ticket, for the task as written."""

    def whole(flaw: str) -> Split:
        return Split((Order(f"T{first}", "The task as written", ""),), flaw)

    reply = reply.replace("\r\n", "\n")
    _, *parts = next((each.split(reply) for each in _HEADINGS if each.search(reply)), [""])
    ids = {int(number): f"T{first + index}" for index, number in enumerate(parts[::3])}
    if not parts:
        return whole("It holds no ticket.")
    if len(ids) < len(parts) // 3:
        return whole("Two tickets have one number.")
    if len(ids) > most:
        return whole(f"It has {len(ids)} tickets, and strategy.tickets allows {most}.")
    orders = []
    for id_, heading, body in zip(ids.values(), parts[1::3], parts[2::3], strict=True):
        said = [each for each in _NEEDS.findall(heading + body) if not _NOTHING.match(each)]
        numbers = [int(number) for each in said for number in re.findall(r"\d{1,9}", each) or ["-1"]]
        if not ids.keys() >= set(numbers):
            return whole("A ticket needs one that is not there.")
        title, text = _NEEDS.sub("", heading).strip("*_:- \t"), _NEEDS.sub("", body).strip()
        if text.count("```") % 2:  # The whole reply was in a fence.
            text = text.rpartition("```")[0].strip()
        if not (title := title or text.partition("\n")[0]):
            return whole("A ticket is empty.")
        needs = tuple(dict.fromkeys(map(ids.__getitem__, numbers)))
        orders.append(Order(id_, title[:_LONGEST_TITLE], (text or title)[:_LONGEST_INSTRUCTION], needs))
    try:
        TopologicalSorter({each.id: each.needs for each in orders}).prepare()
    except CycleError:
        return whole("Its tickets need each other.")
    return Split(tuple(orders))


def as_text(orders: Sequence[Order]) -> str:
    """The plan in the form that the manager is asked for."""
    return "\n\n".join(
        f"## {each.id}: {each.title}\nNeeds: {', '.join(each.needs) or 'none'}\n{each.instruction}"
        for each in orders
    )
