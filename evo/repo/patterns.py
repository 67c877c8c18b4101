"""Matching many paths against fixed patterns."""

import re
from collections.abc import Callable

from pathspec import GitIgnoreSpec


def any_of(*patterns: str) -> Callable[[str], bool]:
    """Whether a relative path matches any of these .gitignore patterns, of which none starts with `!`.

    One expression for them all is several times as fast as pathspec's loop.
    """
    expressions = [each.regex.pattern for each in GitIgnoreSpec.from_lines(patterns).patterns if each.regex]
    joined = re.compile(re.sub(r"\?P<\w+>", "?:", "|".join(expressions)))
    return lambda path: bool(joined.match(path))
