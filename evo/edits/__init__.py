"""From a model's reply to changed files, and arithmetic on the patches that result. No I/O.

The reply formats are described in docs/edits.md.
"""

from evo.edits.algebra import Hunk, from_hunks, hunks, pack, size, unpack
from evo.edits.apply import apply_reply
from evo.edits.blocks import MAX_REPLY
from evo.edits.equivalence import fingerprint
from evo.edits.lines import indent_of, split_lines
from evo.edits.merging import merge
from evo.edits.outline import Function, function_at, functions
from evo.edits.python import parse_python
from evo.edits.rewrite import apply_functions
from evo.edits.syntax import syntax_error
from evo.edits.unified import diff

__all__ = [
    "MAX_REPLY",
    "Function",
    "Hunk",
    "apply_functions",
    "apply_reply",
    "diff",
    "fingerprint",
    "from_hunks",
    "function_at",
    "functions",
    "hunks",
    "indent_of",
    "merge",
    "pack",
    "parse_python",
    "size",
    "split_lines",
    "syntax_error",
    "unpack",
]
