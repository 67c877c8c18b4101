"""Two debates, round by round and member by member."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property

from evo.analysis.debates.differences import Difference
from evo.analysis.debates.proceedings import FORMAT, Proceedings
from evo.analysis.document import Block, Code, Heading, Notes, Paragraph, Table, to_markdown
from evo.analysis.document.columns import number, percent, words
from evo.analysis.document.page import to_html

TITLE = "Two debates"


@dataclass(frozen=True)
class Pair:
    """What the members of one name said in one round; `None` is the verdict."""

    round: int | None
    member: str
    a: str
    b: str
    difference: Difference

    @property
    def note(self) -> str:
        """How alike the two are, in words."""
        if self.a and self.b:
            return "the same" if self.difference.alike == 1 else f"{percent(self.difference.alike)}% alike"
        return "only in A" if self.a else "only in B" if self.b else "not heard in either"


@dataclass(frozen=True)
class TwoDebates:
    """A against B. Members are matched by name. A notebook shows it."""

    a: Proceedings
    b: Proceedings

    @cached_property
    def pairs(self) -> list[Pair]:
        """By round, with the verdicts last."""
        a, b = ({(each.round, each.member): each.text for each in side.speeches} for side in (self.a, self.b))
        texts = {key: (a.get(key, ""), b.get(key, "")) for key in a | b}
        keys = sorted(texts, key=lambda key: (key[0] is None, key[0] or 0))
        return [Pair(*key, *texts[key], Difference.of(*texts[key])) for key in keys]

    def to_json(self) -> str:
        """Both debates, and each pair with its pieces."""
        sides = {name: json.loads(side.to_json()) for name, side in (("a", self.a), ("b", self.b))}
        return json.dumps(
            {"debate_format": FORMAT, **sides, "pairs": list(map(asdict, self.pairs))}, indent=2
        )

    def to_markdown(self) -> str:
        """GitHub's Markdown."""
        return "\n".join(
            f"{each.to_markdown()}\n" if isinstance(each, Difference) else to_markdown([each])
            for each in self._page(
                "Words that only A has are struck out, and those that only B has are bold."
            )
        )

    _repr_markdown_ = to_markdown

    def to_html(self) -> str:
        """One page that needs no other file."""
        page = self._page("Words that only A has are struck out, and those that only B has are underlined.")
        return to_html([Code(each.to_html()) if isinstance(each, Difference) else each for each in page])

    def _page(self, legend: str) -> Iterator[Block | Difference]:
        sides = {"A": self.a, "B": self.b}
        yield Heading(TITLE, level=1)
        yield from (Paragraph(f"{name}: {side.folder.name} · {side.outcome}") for name, side in sides.items())
        if reasons := [f"{name}: {reason}" for name, side in sides.items() for reason in side.degraded]:
            yield Notes(reasons)
        yield Paragraph(legend)
        yield Heading("The matter")
        yield Difference.of(self.a.debate.matter, self.b.debate.matter)
        for at in dict.fromkeys(each.round for each in self.pairs):
            yield Heading(f"Round {at}" if at else "Verdict")
            for pair in (each for each in self.pairs if each.round == at):
                yield Heading(f"{pair.member}: {pair.note}", level=3)
                yield from [pair.difference] if pair.difference.pieces else []
        yield Heading("Statistics")
        rows = [row | {"side": name} for name, side in sides.items() for row in side.members]
        names = list(dict.fromkeys(row["member"] for row in rows))
        columns = [words("Member", "member"), words("In", "side"), words("Agent", "agent")]
        columns += [number("Tokens", "tokens"), number("USD", "usd", None, "unknown")]
        yield Table(
            "members", "By member.", columns, sorted(rows, key=lambda row: names.index(row["member"]))
        )
