"""What compressing a debate's earlier rounds saves, and what of them is still shown.

    evo ask "QUESTION" models=local strategy.early_stop=false out=runs/one
    python -m benchmarks.compression runs/one [...]

The stored speeches are said again through the real council, with and without compression, and the tokens of
all prompts are counted, the chairman's too. Cutting each speech to an equal share of the budget is the
baseline. It does not measure whether a verdict gets better or worse.
"""

import argparse
import re
import tempfile
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from rich import box
from rich.console import Console
from rich.table import Table

from evo.analysis.debates import Proceedings, load
from evo.conformance import toy
from evo.journal.debates import Speech
from evo.models import library
from evo.operators.compression import TOKENS, compress
from evo.operators.seats import Invited
from evo.prompts.prompts import CHARACTERS_PER_TOKEN
from evo.runtime import Budget
from evo.strategies import Council

COLUMNS = ("debate", "rounds", "whole", "compressed", "saved", "words kept", "pairs kept", "openings kept")


def prompt_tokens(found: Proceedings, rounds: int, tokens: int | None) -> int:
    """Of the first `rounds` of a debate on a question, and of a verdict after them."""
    texts = [each.text for each in found.speeches if each.round]
    agent = toy.Puppet(lambda asked: texts[int(asked.place.partition("/")[2])])
    members = tuple(Invited(each.name, each.persona) for each in found.debate.seats)
    council = Council(members, rounds, found.debate.style, False, tokens, fixes=0, patience=1, minimise=False)
    with tempfile.TemporaryDirectory() as folder:
        toy.play(
            Path(folder), council, agent, Budget(candidates=0), files={"m.py": ""}, goal=found.debate.matter
        )
    return sum(library.load().token_counter(text=each.prompt) for each in agent.asked)


def survival(rounds: Sequence[Sequence[Speech]], shown: Sequence[str]) -> list[float]:
    """The shares of the earlier rounds' words, word pairs and openings that the chairman is `shown`.

    The latest round is always shown, so only the words and pairs that it lacks count.
    """
    earlier = [each.text for speeches in rounds[:-1] for each in speeches]
    latest = [each.text for each in rounds[-1]]
    shares = []
    for said, known, kept in zip(_content(earlier), _content(latest), _content(shown), strict=True):
        shares.append(len((said - known) & kept) / len(said - known) if said - known else 1.0)
    openings = [" ".join(_words(re.sub(r"(?m)^(#.*|\*\*[^*.]*\*\*:?)$", "", text))[:5]) for text in earlier]
    all_shown = " ".join(_words(" ".join([*shown, *latest])))
    return [*shares, fmean(each in all_shown for each in openings)]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _content(texts: Sequence[str]) -> tuple[set[str], set[str]]:
    words = {word for text in texts for word in _words(text) if len(word) > 3}
    return words, {" ".join(pair) for text in texts for pair in pairwise(_words(text))}


def measure(found: Proceedings, held: int, tokens: int) -> list[str]:
    """A row of the table, had the debate ended after `held` rounds."""
    rounds = [[each for each in found.speeches if each.round == at + 1 and each.text] for at in range(held)]
    whole, compressed = (prompt_tokens(found, held, each) for each in (None, tokens))
    earlier = [each.text for speeches in rounds[:-1] for each in speeches]
    ours = [text for texts in compress(rounds, tokens)[:-1] for text in texts.values()]
    cut = [text[: int(tokens * CHARACTERS_PER_TOKEN / len(earlier))] for text in earlier]
    kept = [f"{a:.0%} ({b:.0%})" for a, b in zip(survival(rounds, ours), survival(rounds, cut), strict=True)]
    return [
        found.folder.name,
        str(held),
        f"{whole:,}",
        f"{compressed:,}",
        f"{1 - compressed / whole:.0%}",
        *kept,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("debates", nargs="+", metavar="RUN", help="a run's folder, or its debate.json")
    parser.add_argument("--tokens", type=int, default=TOKENS, help="as strategy.history_tokens")
    arguments = parser.parse_args()
    table = Table(*COLUMNS, box=box.MARKDOWN, caption="In brackets: with each speech cut short instead.")
    for found in map(load, arguments.debates):
        if found.degraded:
            parser.error(f"{found.folder} is degraded. Name debates in which every member was heard.")
        for held in range(2, len(found.rounds) + 1):
            table.add_row(*measure(found, held, arguments.tokens))
    Console(width=120, markup=False).print(table)


if __name__ == "__main__":
    main()
