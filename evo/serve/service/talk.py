"""What a run's agents have said to each other: its plan, its debate and its team's board."""

from pathlib import Path

from evo import journal
from evo.analysis.debates import Proceedings
from evo.journal.records import Planned
from evo.journal.team import DONE, DROPPED, TODO, Moved, history
from evo.serve.service.shape import Shape, Text


class Speech(Shape):
    """What one member of a debate said."""

    round: int | None
    """`null` for the chairman's verdict."""
    member: Text
    agent: Text
    text: Text
    agrees: bool | None
    problem: Text | None


class Transcript(Shape):
    """A debate."""

    matter: Text
    speeches: list[Speech]
    agreed: bool
    degraded: list[Text]


class Message(Shape):
    """A ticket's move, with what was said."""

    ticket: Text
    source: Text | None
    stage: Text
    by: Text | None
    owner: Text | None
    note: Text
    back: bool


class Ticket(Shape):
    """A ticket as it is now."""

    id: Text
    title: Text
    instruction: Text
    needs: list[Text]
    stage: Text
    owner: Text | None
    engineer: Text | None
    diff: Text


class Board(Shape):
    """A team's tickets, and the moves that brought them there."""

    stages: list[Text]
    tickets: list[Ticket]
    messages: list[Message]


class Talk(Shape):
    """Each part is `null` if the run has none."""

    plan: Text | None
    debate: Transcript | None
    board: Board | None


def talk(folder: Path) -> Talk:
    """Of the run in `folder`."""
    plans, held, moves = list(journal.read(folder, Planned)), Proceedings.of(folder), history(folder)
    return Talk(
        plan=plans[-1].data["text"] if plans else None,
        debate=Transcript.model_validate(vars(held) | {"matter": held.debate.matter}) if held else None,
        board=_board(moves) if moves else None,
    )


def _board(moves: list[Moved]) -> Board:
    latest = {move.order.id: move for move in moves}
    between = dict.fromkeys(move.stage for move in moves if move.stage not in (TODO, DONE, DROPPED))
    return Board(
        stages=[TODO, *between, DONE, DROPPED],
        tickets=[Ticket(**vars(move) | vars(move.order)) for move in latest.values()],
        messages=[Message(**vars(move), ticket=move.order.id) for move in moves],
    )
