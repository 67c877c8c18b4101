"""Reads the records that evo's pytest plug-in and node reporter send."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from evo.core.report import COMMAND, Failure, Line
from evo.evaluation.runners import node
from evo.evaluation.runners.channel import Record
from evo.evaluation.runners.scrub import Scrubber
from evo.evaluation.runners.tally import Tally

NOT_RUN = Failure("The test did not run, because the test run ended before it.")


def read(records: Sequence[Record], tally: Tally, scrubber: Scrubber, ending: Failure) -> None:
    """Add the outcomes to `tally`. If the runner was cut short, the test under way fails with `ending`."""
    collected: list[str] = []
    line = cache(Line)  # Tests share most of their lines.
    for record in records:
        test = scrubber.relative(record.get("id", ""))
        match record["kind"]:
            case "passed" | "skipped" as outcome:
                tally.add(outcome, test, seconds=record.get("seconds", 0.0))
            case "failed" | "unbuilt" as outcome:
                tally.add(outcome, test, _failure(record, scrubber), record.get("seconds", 0.0))
            case "spared":
                tally.passed.update(map(scrubber.relative, record["ids"]))
            case "collected":
                collected += map(scrubber.relative, record["ids"])
            case "lines":
                lines = (line(path, n) for path, numbers in record["lines"].items() for n in numbers)
                tally.coverage.setdefault(test, set()).update(lines)

    silent = [test for test in collected if test not in tally]
    kinds = Counter(record["kind"] for record in records)
    tally.hung = bool(kinds["hung"])
    for place, test in enumerate(silent):
        tally.add("failed", test, NOT_RUN if place or tally.hung else ending)
    if kinds["start"] != kinds["end"] and not silent:
        tally.add("failed", COMMAND, ending)
    if patched := next((record["name"] for record in records if record["kind"] == "patched"), None):
        failure = Failure(
            f"The code under test changed the tests or their runner ({patched}), so no test counts."
        )
        tally.failed |= dict.fromkeys([*collected, *tally.passed] or [COMMAND], failure)


def _failure(record: Record, scrubber: Scrubber) -> Failure:
    if "stack" in record:
        return node.failure(record["stack"], scrubber)
    return scrubber.failure(record["message"], (Line(*frame) for frame in record["frames"]))
