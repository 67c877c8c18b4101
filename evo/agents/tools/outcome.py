"""What a tool tells the model."""

from dataclasses import dataclass, field
from itertools import islice

from evo import edits
from evo.core.candidate import Changes
from evo.core.evaluation import Evaluation
from evo.prompts.templating import blanked

MAX_FINDINGS, MAX_FAILURES, _MESSAGE_SHOWN = 5, 8, 1200


@dataclass(frozen=True)
class Outcome:
    """A tool's words, and the files that it changes."""

    text: str
    changes: Changes = field(default_factory=dict)


def written(path: str, text: str | None, verb: str) -> Outcome:
    """The file now holds `text`, or is gone. A syntax error in it is pointed out."""
    if text is None:
        return Outcome(f"Deleted {path}.", {path: None})
    error = edits.syntax_error(path, text)
    warning = f" Line {error.line.number} now has a {error.message}" if error else ""
    return Outcome(f"{verb} {path}.{warning}", {path: text})


def tested(found: Evaluation) -> Outcome:
    """The cascade's verdict, with the first findings and failures."""
    count = f"{found.tests_passed} of {found.tests_total} tests pass."
    lines = [f"Rejected: {found.rejected}" if found.rejected else count]
    if found.score is not None:
        lines.append(f"The score is {found.score}.")
    for each in found.findings[:MAX_FINDINGS]:
        lines.append(f"{each.line.path}:{each.line.number}: {each.message}")
    for test, failure in islice(found.failures.items(), MAX_FAILURES):
        lines.append(f"\nFAILED {test}\n{blanked(failure.message)[:_MESSAGE_SHOWN]}")
    return Outcome("\n".join(lines))
