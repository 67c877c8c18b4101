"""Suspicion from coverage: a line is suspect when failing tests run it and passing tests do not."""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping

from evo.core.candidate import Files
from evo.core.report import Line
from evo.edits import split_lines

Coverage = Mapping[str, frozenset[Line]]

AT_IMPORT = ""
_DEFINITION = re.compile(r"\s*(?:(?:async )?def (\w+)\(|(\w+)\s*(?::[^=]+)?=(?!=))")


def ochiai(coverage: Coverage, focus: str, failing: Collection[str]) -> dict[Line, float]:
    """The Ochiai score of each line that `focus` ran.

    Another failing test counts as far as it ran the same lines as `focus`. Otherwise, with several faults,
    the code that all their tests pass through would outrank each fault.
    """
    ran = coverage.get(focus, frozenset())
    passes: Counter[Line] = Counter()
    failures = dict.fromkeys(ran, 0.0)
    total = 0.0
    for test, lines in sorted(coverage.items()):
        shared = ran & lines
        if test in failing and shared:
            likeness = (len(shared) / len(ran | lines)) ** 4
            total += likeness
            for line in shared:
                failures[line] += likeness
        elif test != AT_IMPORT:
            passes.update(shared)
    return {line: count / math.sqrt(total * (count + passes[line])) for line, count in failures.items()}


def definitions(files: Files, coverage: Coverage, weights: Mapping[Line, float]) -> dict[Line, float]:
    """Constants and default arguments run in no test. They inherit from the lines that name them."""
    at_import = sorted(line for line in coverage.get(AT_IMPORT, ()) if line.path in files)
    texts = {path: split_lines(files[path]) for path in {line.path for line in (*at_import, *weights)}}

    def text(line: Line) -> str:
        return "".join(texts[line.path][line.number - 1 : line.number])

    named: dict[str, float] = {}
    for line, weight in weights.items():
        for name in re.findall(r"\w+", text(line)):
            named[name] = max(named.get(name, 0.0), weight)
    found: dict[Line, float] = {}
    for line in at_import:
        match = _DEFINITION.match(text(line))
        if not match or not (weight := named.get(match[1] or match[2], 0.0)):
            continue
        depth = 0
        for number in range(line.number, min(line.number + 20, len(texts[line.path]) + 1)):
            each = Line(line.path, number)
            if match[2] or "=" in text(each):
                found[each] = 0.7 * weight
            depth += sum(map(text(each).count, "([{")) - sum(map(text(each).count, ")]}"))
            if depth <= 0:
                break
    return found
