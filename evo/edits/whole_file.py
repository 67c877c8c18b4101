"""Taking a whole file from a reply, when the line in question is in no function."""

from collections.abc import Sequence

from evo.core.errors import RefusedEditError
from evo.edits.blocks import fenced
from evo.edits.equivalence import essence
from evo.edits.lines import words_in
from evo.edits.outline import functions
from evo.edits.page import Page
from evo.edits.python import PYTHON, parse_python
from evo.edits.splices import differences
from evo.edits.syntax import syntax_error

VERSIONS = 8
"""How many versions of the same code in one reply are tried."""
UNCHANGED = "The code is the same as before. Change what it does."


def whole_file(path: str, page: Page, lines: Sequence[str]) -> str:
    """The text that the `lines` of a reply give the file. Raises `RefusedEditError` if there is none."""
    words = words_in(page.lines)
    snippets = list(fenced(lines))
    if not snippets and path.endswith(PYTHON) and len(words & words_in(lines)) > len(words) / 2:
        snippets = [(list(lines), parse_python("\n".join(lines)) is not None)]
    kept = [(len(words & words_in(code)), code) for code, is_whole in snippets if is_whole and words_in(code)]
    if not kept:
        raise RefusedEditError("The reply holds no complete code fence. Write the whole file inside one.")
    # An example of use shares few words with the file. Of equally good versions, the last is meant.
    ranked = sorted(kept, key=lambda snippet: snippet[0])[::-1][:VERSIONS]
    for shared, code in ranked:
        text = page.edited(differences(page.lines, code))
        if shared >= ranked[0][0] / 2 and essence(path, text) != essence(path, page.text):
            if _is_fragment(path, text, page.text):
                raise RefusedEditError("The code leaves out most of the file. Write the whole file.")
            return text
    raise RefusedEditError(UNCHANGED)


def _is_fragment(path: str, new: str, old: str) -> bool:
    """Whether `new` is sound, and yet has lost most of the functions of `old`."""
    return len(functions(path, new)) < len(functions(path, old)) / 2 and not syntax_error(path, new)
