"""Suspicion from coverage: a line is suspect when failing tests run it and passing tests do not."""

import math
from collections import Counter
from collections.abc import Collection, Mapping

from evo.core.report import Line

Coverage = Mapping[str, frozenset[Line]]

AT_IMPORT = ""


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
