"""Small faults to put into code: found by its syntax in Python, and token by token in the C family."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from evo.edits.nodes import FunctionNode
from evo.mutations import Mutation
from evo.mutations.foreign import token_edits
from evo.mutations.source import Source, blocks, first_line, last_line
from evo.mutations.text import Edit, Text

_OPERATORS = {
    "<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==",
    "is": "is not", "is not": "is", "in": "not in", "not in": "in", "and": "or", "or": "and",
    "+": "-", "-": "+", "*": "+", "/": "*", "//": "/", "+=": "-=", "-=": "+=", "*=": "+=", "|": "&", "&": "|",
}  # fmt: skip
_OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any"}
_BETWEEN_OPERANDS = re.compile(r"[\s()]*(.+?)[\s()]*")

_Faults = Iterator[tuple[Edit, str]]


def faults(path: str, text: str) -> list[Mutation]:
    """Every fault that one file can be given. A mutation's `template` is the kind of fault."""
    if not path.endswith(".py"):
        plain = Text(text)
        swaps = token_edits(path, plain, range(len(plain.lines) + 1))
        return [plain.mutation(path, edit, kind) for _, edit, kind in swaps]
    source = Source(text)
    functions = (node for node in source.nodes if isinstance(node, FunctionNode))
    found = (each for function in functions for each in _in_function(source, function))
    return list(dict.fromkeys(source.mutation(path, edit, kind) for edit, kind in found))


def _in_function(source: Source, function: FunctionNode) -> _Faults:
    parameters = [each.arg for each in function.args.args if each.arg not in ("self", "cls")]
    others = dict(zip(parameters, parameters[1:] + parameters[:1], strict=True))
    yield from _omissions(source, function)
    pending: list[ast.AST] = list(function.body)
    while pending:
        node = pending.pop()
        # Before Python 3.12, the parts of an f-string have no positions to go by.
        if not isinstance(node, FunctionNode | ast.JoinedStr):
            pending += ast.iter_child_nodes(node)
            yield from _operators(source, node)
            yield from _values(source, node, others)
            yield from _omissions(source, node) if isinstance(node, ast.stmt) else ()


def _operators(source: Source, node: ast.AST) -> _Faults:
    match node:
        case ast.Compare():
            operands, kind = [node.left, *node.comparators], "comparison"
        case ast.BoolOp():
            operands, kind = node.values, "connective"
        case ast.BinOp(left=left, right=right) | ast.AugAssign(target=left, value=right):
            operands, kind = [left, right], "arithmetic"
        case _:
            return
    for first, second in pairwise(operands):
        sign = _BETWEEN_OPERANDS.fullmatch(source.text, source.span(first)[1], source.span(second)[0])
        if sign and sign[1] in _OPERATORS:
            yield Edit(*sign.span(1), _OPERATORS[sign[1]]), kind


def _values(source: Source, node: ast.AST, others: dict[str, str]) -> _Faults:
    match node:
        case ast.Constant(value=int(value)):
            yield (
                Edit(*source.span(node), repr(not value if isinstance(value, bool) else value + 1)),
                "constant",
            )
        case ast.UnaryOp(op=ast.Not()):
            yield Edit(*source.span(node), source.code(node).removeprefix("not").lstrip()), "negation"
        case ast.Name(id=name, ctx=ast.Load()) if (other := (_OPPOSITES | others).get(name, name)) != name:
            yield Edit(*source.span(node), other), "name"
        case ast.Call(args=[ast.Name() as first, ast.Name() as second, *_]) if first.id != second.id:
            (start, end), (next_start, next_end) = source.span(first), source.span(second)
            yield Edit(start, next_end, second.id + source.text[end:next_start] + first.id), "order"


def _omissions(source: Source, holder: ast.stmt) -> _Faults:
    """A call, an update or a guard is left out. No `pass` marks the place, so another statement must stay."""
    for block in blocks(holder):
        starts = [first_line(each) for each in block]
        for each in block if len(set(starts)) == len(block) > 1 else ():
            match each:
                case ast.Expr(value=ast.Call()) | ast.AugAssign() | ast.If(orelse=[]):
                    yield Edit(source.starts[each.lineno - 1], source.starts[last_line(each)], ""), "omission"
