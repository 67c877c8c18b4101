"""One debate: what was said, how far the members agreed, and what it cost."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from evo import journal
from evo.analysis.document import Block, Code, Heading, Notes, Paragraph, Table, to_markdown
from evo.analysis.document.columns import number, percent, words
from evo.analysis.result import count, dollars
from evo.journal.debates import Adjourned, Debate, Speech

FORMAT = 1
TITLE = "Debate"
UNFINISHED = "The debate has not ended."

Row = dict[str, Any]


@dataclass(frozen=True)
class Proceedings:
    """A debate and its statistics. A notebook shows the transcript."""

    debate: Debate
    speeches: tuple[Speech, ...]
    """By round and seat, and then the chairman's."""
    agreed: bool
    degraded: tuple[str, ...]
    """Why the result is less than was asked for, if it is."""
    folder: Path
    """The run's."""

    @classmethod
    def of(cls, folder: Path) -> "Proceedings | None":
        """The last debate of the run in `folder`, if it had one."""
        debate = None
        speeches: dict[str, Speech] = {}
        end = Adjourned(agreed=False, degraded=(UNFINISHED,))
        for entry in journal.read(folder, Debate, Speech, Adjourned):
            if entry.holds(Debate):
                debate, speeches = entry.parse(Debate), {}
            elif entry.holds(Speech):
                speeches[entry.place] = entry.parse(Speech)
            else:
                end = entry.parse(Adjourned)
        if debate is None:
            return None
        places = sorted(speeches, key=lambda at: (speeches[at].round is None, int(at.rpartition("/")[2])))
        return cls(debate, tuple(speeches[at] for at in places), **vars(end), folder=folder)

    @property
    def verdict(self) -> str:
        """The chairman's decision; empty if there is none."""
        return next((each.text for each in self.speeches if each.round is None and each.text), "")

    @property
    def rounds(self) -> list[Row]:
        """A row for each round held. `agreement` is the share of speakers who say "yes", if any votes."""
        rows = []
        for at in dict.fromkeys(each.round for each in self.speeches if each.round):
            speeches = [each for each in self.speeches if each.round == at]
            votes = [each.agrees for each in speeches if each.text]
            share = votes.count(True) / len(votes) if set(votes) - {None} else None
            rows.append({"round": at, "agreement": share} | _sums(speeches))
        return [row for row in rows if row["speeches"] or row["tokens"]]

    @property
    def members(self) -> list[Row]:
        """A row for each member, and for the chairman."""
        return [
            {"member": name, "agent": agent}
            | _sums(each for each in self.speeches if (each.member, each.agent) == (name, agent))
            for name, agent in dict.fromkeys((each.member, each.agent) for each in self.speeches)
        ]

    @property
    def outcome(self) -> str:
        """How it went and what it cost, in a line."""
        spent, held = _sums(self.speeches), f"{len(self.rounds)} of {count(self.debate.rounds, 'round')}"
        parts = [held, self.debate.style, "agreed" if self.agreed else "no agreement"]
        parts += [count(spent["tokens"], "token"), dollars(spent["usd"])]
        return " · ".join(["Degraded", *parts] if self.degraded else parts)

    @property
    def statistics(self) -> list[Table]:
        """The tables of `rounds` and `members`."""
        sums = [
            number("Speeches", "speeches"),
            number("Tokens", "tokens"),
            number("USD", "usd", None, "unknown"),
        ]
        by_round = [number("Round", "round"), number("Agreement (%)", "agreement", percent), *sums]
        by_member = [words("Member", "member"), words("Agent", "agent"), *sums]
        tables = [
            Table(
                "rounds", "By round. Agreement is what the members say of themselves.", by_round, self.rounds
            ),
            Table("members", "By member.", by_member, self.members),
        ]
        return [table for table in tables if table.rows]

    def to_json(self) -> str:
        """The text of debate.json."""
        totals = {"rounds": self.rounds, "members": self.members, "total": _sums(self.speeches)}
        fields = {"debate_format": FORMAT, "verdict": self.verdict, **asdict(self), "statistics": totals}
        return json.dumps(fields, indent=2, default=str) + "\n"

    def to_markdown(self) -> str:
        """The text of debate.md."""
        return to_markdown(self._page())

    _repr_markdown_ = to_markdown

    def _page(self) -> Iterator[Block]:
        yield Heading(TITLE, level=1)
        yield Code(self.debate.matter)
        yield Paragraph(self.outcome, strong=True)
        yield from [Notes(self.degraded)] if self.degraded else []
        yield Heading("Verdict")
        yield Code(self.verdict, "markdown") if self.verdict else Paragraph("There is none.")
        for at in dict.fromkeys(each.round for each in self.speeches if each.round):
            yield Heading(f"Round {at}")
            for each in (each for each in self.speeches if each.round == at):
                yield Heading(f"{each.member} ({each.agent})", level=3)
                yield Code(each.text, "markdown") if each.text else Paragraph(f"Not heard: {each.problem}")
        yield Heading("Members")
        yield Notes([f"{each.name}: {each.persona or 'no persona'}" for each in self.debate.seats])
        yield Heading("Statistics")
        yield from self.statistics


def _sums(speeches: Iterable[Speech]) -> Row:
    speeches = list(speeches)
    usage = journal.total(each.usage for each in speeches)
    return {"speeches": sum(bool(each.text) for each in speeches), "tokens": usage.tokens, **asdict(usage)}
