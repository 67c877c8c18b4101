"""What has been said in a debate, and what can be read from it."""

import re
from dataclasses import dataclass

from evo.journal.debates import Speech
from evo.runtime import Speaker

CHAIRMAN = "chairman"

_STANCE = re.compile(r"\bagree(?:d|ment)?[ \t*_`]*:[ \t*_`\"']*(yes|no)\b(?! *(?:or\b|/))", re.IGNORECASE)


@dataclass(frozen=True)
class Member:
    """A voice in a debate. Several may share a `speaker`, but not a `name`."""

    name: str
    persona: str
    """How it looks at things, addressed to it as "you"; may be empty."""
    speaker: Speaker


@dataclass(frozen=True)
class Transcript:
    """A debate so far."""

    members: tuple[Member, ...]
    """Those that have not failed."""
    rounds: tuple[tuple[Speech, ...], ...] = ()
    """The readable speeches of each round that had any."""
    degraded: tuple[str, ...] = ()
    """Why the debate is less than was asked for, if it is."""
    tokens: int | None = None
    """How much of the rounds before the latest is shown to a speaker; `None` shows them whole."""

    @property
    def positions(self) -> dict[str, str]:
        """Each member's last readable text, by name."""
        return {speech.member: speech.text for speeches in self.rounds for speech in speeches}

    @property
    def agreed(self) -> bool:
        """Whether all members, two at least, spoke in the latest round, and agree or say the same."""
        latest = self.rounds[-1] if self.rounds else ()
        if len(latest) < max(2, len(self.members)) or any(each.agrees is False for each in latest):
            return False
        texts = {tuple(each.text.casefold().split()) for each in latest}
        return len(texts) == 1 or all(each.agrees for each in latest)


def read_stance(text: str) -> bool | None:
    """What the last ``AGREE: yes`` or ``AGREE: no`` in `text` says, if there is one."""
    return found[-1].lower() == "yes" if (found := _STANCE.findall(text)) else None
