"""Which edits are worth a test run: those that compile, change the meaning, and can come to an end."""

import ast
import builtins
import re
from functools import lru_cache

from evo.core.candidate import digest
from evo.edits import parse_python, syntax_error
from evo.edits.nodes import names_in
from evo.mutations.scope import Scope
from evo.mutations.site import SOFT
from evo.mutations.source import mask, statements
from evo.mutations.text import Edit

_SOFT_PAIR = re.compile(rf"{SOFT}\(([^{SOFT}]*){SOFT}\)")
_HARMLESS = frozenset(vars(builtins)) - {"next", "setattr", "delattr"}
_EXITS = ast.Break | ast.Return | ast.Raise | ast.Yield | ast.YieldFrom | ast.Await | ast.Try


def checked(scope: Scope, edit: Edit) -> tuple[Edit, str] | None:
    """A worthwhile edit, with only the brackets it needs, and a key that edits of equal meaning share."""
    source, lines = scope.source, scope.lines
    if edit.start < source.starts[lines[0] - 1] or edit.end > source.starts[lines[1]]:
        lines = 1, len(source.lines)

    def meaning(text: str) -> tuple[str, int] | None:
        return _meaning(source.edited(edit._replace(text=text.replace(SOFT, "")), *lines))

    old, new = _meaning(source.edited(Edit(edit.start, edit.start, ""), *lines)), meaning(edit.text)
    if old is None or new is None or new == old or new[1] > old[1]:
        return None
    text = edit.text
    while pair := _SOFT_PAIR.search(text):
        bare, bracketed = (
            text[: pair.start()] + inner + text[pair.end() :] for inner in (pair[1], f"({pair[1]})")
        )
        text = bare if meaning(bare) == new else bracketed
    return edit._replace(text=text), f"{lines}{new[0]}"


@lru_cache(maxsize=64)
def _meaning(code: str) -> tuple[str, int] | None:
    """A hash of the syntax tree of some whole statements, and their number of endless loops."""
    code = mask(f"if 1:\n{code}" if code.startswith((" ", "\t")) else code)
    # The parser alone lets a stray `break`, or a keyword given twice, pass.
    if (tree := parse_python(code)) is None or syntax_error("scope.py", code):
        return None
    try:
        return digest(ast.dump(tree)), sum(map(_is_endless, statements(tree)))
    except RecursionError:
        return None


def _is_endless(loop: ast.AST) -> bool:
    if not isinstance(loop, ast.While | ast.For):
        return False
    body = [node for statement in loop.body for node in ast.walk(statement)]
    if any(isinstance(node, _EXITS) for node in body):
        return False
    if isinstance(loop, ast.For):
        grows = ast.unparse(loop.iter) + ".append("
        return any(isinstance(s, ast.Expr) and ast.unparse(s).startswith(grows) for s in loop.body)
    test = list(ast.walk(loop.test))
    if any(isinstance(node, ast.Call) and ast.unparse(node.func) != "len" for node in test):
        return False
    watched = names_in(test) - {"len"}
    idle = {node.target for node in body if isinstance(node, ast.AugAssign) and _is_futile(node, loop.test)}
    return not any(watched & _changed_by(node) for node in body if node not in idle)


def _is_futile(step: ast.AugAssign, test: ast.expr) -> bool:
    """Whether a step leaves its counter as it is, or moves it away from the bound in `test`."""
    counter = re.escape(ast.unparse(step.target))
    code, condition = ast.unparse(step).replace("+= -", "-= ").replace("-= -", "+= "), ast.unparse(test)
    away = {"+": rf"{counter} >.*|.* <=? {counter}", "-": rf"{counter} <.*|.* >=? {counter}"}
    if moved := re.fullmatch(rf"{counter} ([-+])= [1-9]\d*", code):
        return isinstance(test, ast.Compare) and bool(re.fullmatch(away[moved[1]], condition))
    return bool(re.fullmatch(rf"{counter} ([-+]= 0|(\*|//?)= 1)", code))


def _changed_by(node: ast.AST) -> frozenset[str]:
    written = isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
    if written or (isinstance(node, ast.Call) and getattr(node.func, "id", "") not in _HARMLESS):
        return names_in(ast.walk(node))
    return frozenset()
