"""What static reviewers count in a patch. Fewer is better."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Literal

from evo.core.evaluation import Scored
from evo.repo import Editable

Sign = Literal["fitting", "lint", "complexity", "size"]

_BRANCH = re.compile(r"\b(?:if|elif|for|while|except|catch|case|and|or)\b|&&|\|\|")
_LITERAL = re.compile(r"""(?<=["'])[^"'\n]+(?=["'])|(?<![\w.])\d+(?:\.\d+)?\b""")
_DODGE = re.compile(
    r"\b(?:if|while|and|or|not) \(?(?:True|False|true|false)\b|except(?: \w*Exception)?:"
    r"|PYTEST_CURRENT_TEST|\bsys\._getframe|\binspect\.stack|\b(?:import|from) _?pytest\b|\bcfg!\(test\)"
)
_ORDINARY = {"0", "1", "2"}


def _added(scored: Scored, pattern: re.Pattern[str]) -> Counter[str]:
    """The matches of `pattern` that the patch adds to its files."""
    candidate = scored.candidate
    after = Counter(found for text in candidate.changes.values() for found in pattern.findall(text or ""))
    before = Counter(
        found for path in candidate.changes for found in pattern.findall(candidate.base.get(path, ""))
    )
    return after - before


def fitting(scored: Scored, editable: Editable) -> int:
    """Signs of fitting the tests: literals copied from them, dead conditions, and spying on the runner."""
    literals = _added(scored, _LITERAL).keys() - _ORDINARY
    base = scored.candidate.base
    tests = (base[path] for path in editable.tests) if literals else ()
    copied = {literal for text in tests for literal in literals.intersection(_LITERAL.findall(text))}
    return len(copied) + _added(scored, _DODGE).total()


SIGNS: Mapping[Sign, Callable[[Scored, Editable], int]] = {
    "fitting": fitting,
    "lint": lambda scored, _: len(scored.evaluation.findings),
    "complexity": lambda scored, _: _added(scored, _BRANCH).total(),
    "size": lambda scored, _: scored.size,
}
