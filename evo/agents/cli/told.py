"""What a command's output says of its turn, and the parts that the formats' readers share."""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from evo.core.model import Usage

_TOO_LONG = re.compile(
    r"prompt is too long|context.?(window|length|overflow)|input token count", re.IGNORECASE
)


@dataclass
class Told:
    """What a reader found. Output that was cut off gives as much as it holds."""

    text: str = ""
    actions: list[str] = field(default_factory=list)
    usage: Usage | None = None
    ended: bool = False
    """Whether the program said that its turn is over."""
    problem: str | None = None
    """The limit of its own that it ran into."""
    failure: str | None = None
    """Why it could not work."""
    complaint: str = ""
    """The last error that it meant to get over."""

    @property
    def worked(self) -> bool:
        """Whether a model answered at all."""
        return bool(self.text or self.actions or (self.usage and self.usage.tokens))

    def act(self, tool: object, arguments: object) -> None:
        """Note the use of a tool."""
        self.actions.append(f"{tool} {json.dumps(arguments, ensure_ascii=False)}")

    def stop(self, cause: str, *, limit: bool = False) -> None:
        """Note an early end. A full context is the turn's own doing, as a `limit` is."""
        if limit or _TOO_LONG.search(cause):
            self.problem = f"It stopped early: {cause[:500]}"
        else:
            self.failure = cause


def parsed(text: str) -> Any:
    """The JSON in `text`, or `None`."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def events(output: str) -> Iterator[Any]:
    """Each line as JSON. `splitlines` would also split at the separators that JSON's strings may hold."""
    return map(parsed, output.split("\n"))


def count(counts: object, *names: str) -> int:
    """The sum of those of `names` that are counts."""
    found = [counts.get(name) for name in names] if isinstance(counts, dict) else []
    return sum(each for each in found if isinstance(each, int) and 0 < each < sys.maxsize)


def dollars(cost: object) -> float | None:
    """A reported cost. The programs write 0 for a model whose price they do not know."""
    return float(cost) if isinstance(cost, int | float) and 0 < cost < sys.maxsize else None
