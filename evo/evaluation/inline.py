"""Tests that live inside a source file. A patch may change the file, and must leave them as they are."""

import re
from collections.abc import Collection, Iterator

from evo import edits
from evo.core.candidate import Candidate

_RUST = re.compile(
    r"^([ \t]*)#\[(?:cfg\(test\)|(?:\w+::)?test)\]\s*(?:#.*\s*)*(?:pub )?(?:async )?(?:mod|fn) [^{;]*"
    r"(?:;|\{.*\}[ \t\r]*$|\{(?s:.*?)^\1\})"
    r"|^[ \t]*//[/!] ?```.*\n(?:[ \t]*//[/!].*\n)*?[ \t]*//[/!] ?```",
    re.MULTILINE,
)
_DOCTEST = re.compile(r"^[ \t]*>>> .*(?:\n(?![ \t\r]*$|[ \t]*(?:\"\"\"|''')).*)*", re.MULTILINE)


def changed_inline_test(candidate: Candidate, tests: Collection[str]) -> str | None:
    """The path of a file whose own tests the patch changes, if there is one. `tests` are the known ids."""
    for path, text in candidate.changes.items():
        if path in candidate.base:
            held = _tests_in(path, candidate.base[path], tests)
            if not all(test in (text or "") for test in held):
                return path
    return None


def _tests_in(path: str, text: str, tests: Collection[str]) -> Iterator[str]:
    if path.endswith(".rs"):  # Their ids are not known while the crate does not compile.
        yield from (found[0] for found in _RUST.finditer(text))
    elif any(test.startswith(f"{path}::") for test in tests):
        yield from _DOCTEST.findall(text)
        lines = edits.split_lines(text)
        for function in edits.functions(path, text):
            if function.name.rpartition(".")[2].startswith("test"):
                yield "".join(lines[function.start - 1 : function.end]).rstrip()
