"""The morning report: what a night has done, and what is left for a person."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from evo.analysis.result import dollars
from evo.branches.runs import StoredRun
from evo.core.candidate import printable
from evo.core.errors import InputError
from evo.core.markdown import fenced
from evo.experiment.files import write_whole
from evo.journal import total
from evo.journal.ratchet import Halted, Kept, Spike, leading_to
from evo.specs.auto import Auto
from evo.specs.nights import Decision, State

FILE_NAME = "morning.md"
SHOWN = 5

_WRITTEN = (
    "A model wrote the tests of this spec, before any patch and in a step apart. No patch could change "
    "them, but they prove only that model's reading of the spec. **Read them**, and then name them under "
    "`tests` in the spec:"
)
_REMEDIES: dict[State, str] = {
    "failed": "Nothing of it is on the branch. The next night tries again, knowing what has failed.",
    "unproven": "Name tests that run under `tests`; or, if it is met, name none and tick all its criteria.",
    "broken": "`evo merge` refuses the branch as it is. The next night tries to mend this.",
    "malformed": "`evo spec lint` lists all that is wrong with it.",
    "waiting": "Put that right and type the command again. The night goes on where it stopped.",
}


def headline(auto: Auto) -> str:
    """The night in a line."""
    states = Counter(each.state for each in auto.night.decisions.values())
    ledgers, cap = auto.night.ledgers().values(), auto.settings.budget.usd
    lost = total(each.unconfirmed for each in ledgers).usd
    spent = dollars(total(each.billed for each in ledgers).usd) + (
        "" if cap is None else f" of {dollars(cap)}"
    )
    spent += f", and up to {dollars(lost)} unconfirmed" if lost else ""
    return f"{', '.join(f'{number} {state}' for state, number in states.items())}. Spent: {spent}."


def write(auto: Auto) -> Path:
    """Write the report into the night's folder."""
    text = "\n\n".join(_parts(auto, list(auto.night.decisions.values())))
    write_whole(path := auto.night.folder / FILE_NAME, f"{printable(text)}\n".encode())
    return path


def _parts(auto: Auto, decisions: Sequence[Decision]) -> Iterator[str]:
    yield f"# Morning report {auto.night.folder.name}"
    yield headline(auto)
    if branch := auto.branch:
        yield f"The work is on `{branch.name}`. Nothing was pushed, and your files are as they were."
        yield fenced(
            f"git log --patch {branch.commits[-1].id[:12]}^..{branch.name}\n{branch.command('merge')}", "sh"
        )
    else:
        yield "Nothing was committed."
    rows = (
        f"| {_plain(each.spec)} | {each.state}{' (model-written tests)' * bool(each.written_tests)} |"
        for each in decisions
    )
    yield "\n".join(["| spec | decision |", "|---|---|", *rows])
    for decision in decisions:
        yield f"## {_plain(decision.spec)}: {decision.state}"
        yield fenced(decision.reason)
        yield from filter(None, [_REMEDIES.get(decision.state)])
        if decision.written_tests and decision.commit:
            yield f"{_WRITTEN} {', '.join(map(_plain, decision.written_tests))}"
        with suppress(InputError):  # Somebody has deleted the run.
            if decision.run:
                yield from _of_the_run(StoredRun.at(auto.night.folder / decision.run))


def _of_the_run(run: StoredRun) -> Iterator[str]:
    yield f"[The run]({run.folder.name}/report.md): {run.result.cost}"
    if gains := leading_to(run.result.best.id, run.records(Kept)):
        yield "Gains that the run kept:"
        yield fenced("\n".join(each.message.partition("\n")[0] for each in gains))
    if failed := [each.approach for each in run.records(Spike) if each.fate == "failed"]:
        yield f"Approaches that failed: {len(failed)}. The latest:"
        for each in failed[-SHOWN:]:
            yield fenced(f"{each.hypothesis or each.diff.rstrip()}\n{each.outcome}")
    for halted in run.records(Halted)[-1:]:
        yield f"The circuit breaker halted it, at `strategy.reverts={halted.reverts}`."


def _plain(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&])", r"\\\1", " ".join(text.split()))
