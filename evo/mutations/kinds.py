"""A guess at the kind of value that an expression holds, from how the code makes and uses it."""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import Literal

from evo.mutations.source import Source

Kind = Literal["number", "text", "collection", "flag"]

_MAKERS: dict[Kind, str] = {
    "number": "int float len abs round sum ord index find rfind count floor ceil sqrt pow",
    "text": "str bytes repr chr join format strip lstrip rstrip lower upper replace decode encode",
    "collection": "list tuple set frozenset dict sorted reversed range zip enumerate split splitlines keys "
    "values items deque defaultdict counter sequence mapping iterable iterator",
    "flag": "bool isinstance hasattr callable any all startswith endswith",
}
_MADE_BY = {name: kind for kind, names in _MAKERS.items() for name in names.split()}
_METHODS: dict[str, Kind] = {
    **dict.fromkeys(
        ["append", "extend", "add", "pop", "insert", "update", "items", "keys", "sort"], "collection"
    ),
    **dict.fromkeys(["split", "strip", "lower", "upper", "startswith", "endswith", "encode", "join"], "text"),
}
_LITERALS: dict[type, Kind] = {bool: "flag", int: "number", float: "number", str: "text", bytes: "text"}
_DISPLAYS = (
    ast.List | ast.Tuple | ast.Set | ast.Dict | ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
)


def agreement(wanted: Kind | None, found: Kind | None) -> float:
    """How likely one kind of value is to do for another. None is a kind that is not known."""
    if wanted is None or found is None:
        return 0.6 if wanted == found else 0.3
    return 1.0 if wanted == found else 0.2 if {wanted, found} == {"text", "collection"} else 0.05


def last_name(node: ast.AST) -> str:
    """The `b` of `b`, `a.b`, `a.b()` and `a.b[0]`; empty if there is none."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=inner) | ast.Subscript(value=inner):
            return last_name(inner)
    return ""


class Kinds:
    """The kinds of one scope's expressions. The first sign of each is believed."""

    def __init__(self, source: Source, nodes: Iterable[ast.AST]) -> None:
        self._source = source
        self.known: dict[str, Kind] = {}
        for node in nodes:
            for subject, kind in self._signs(node):
                if subject and kind:
                    self.known.setdefault(getattr(subject, "arg", None) or source.code(subject), kind)

    def of(self, node: ast.AST) -> Kind | None:
        """The kind of an expression, if anything shows it."""
        match node:
            case ast.Constant(value=value):
                return _LITERALS.get(type(value))
            case ast.JoinedStr():
                return "text"
            case ast.Compare() | ast.UnaryOp(op=ast.Not()):
                return "flag"
            case ast.BinOp(op=ast.Add() | ast.Mult() | ast.Mod()):
                return self.of(node.left) or self.of(node.right)
            case ast.BinOp() | ast.UnaryOp():
                return "number"
            case ast.Call() if last_name(node) in _MADE_BY:
                return _MADE_BY[last_name(node)]
            case ast.Subscript(slice=ast.Slice()):
                return self.of(node.value)
        return "collection" if isinstance(node, _DISPLAYS) else self.known.get(self._source.code(node))

    def _signs(self, node: ast.AST) -> Iterator[tuple[ast.AST | None, Kind | None]]:
        match node:
            case ast.arg(annotation=ast.expr() as note) | ast.AnnAssign(annotation=note):
                name = re.findall(r"\w+|$", self._source.code(note))[0]
                yield getattr(node, "target", node), _MADE_BY.get(name.lower())
            case ast.Assign(targets=[target, *_]) | ast.AugAssign(target=target):
                yield target, self.of(node.value)
            case ast.For() | ast.comprehension():
                yield node.iter, "collection"
                counter = node.target.elts[:1] if isinstance(node.target, ast.Tuple) else [node.target]
                yield from ((n, "number") for n in counter if last_name(node.iter) in ("range", "enumerate"))
            case ast.expr():
                yield from self._uses(node)

    def _uses(self, node: ast.expr) -> Iterator[tuple[ast.AST | None, Kind | None]]:
        match node:
            case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[whole]) | ast.Subscript(value=whole):
                yield whole, "collection"
            case ast.Compare(left=left, comparators=[right, *_]) | ast.BinOp(left=left, right=right):
                if isinstance(node, ast.BinOp) and self.of(left) in ("text", "collection"):
                    return
                operator = node.op if isinstance(node, ast.BinOp) else node.ops[0]
                numeric = isinstance(operator, ast.Sub | ast.FloorDiv | ast.Lt | ast.LtE | ast.Gt | ast.GtE)
                kind = self.of(left) or self.of(right) or ("number" if numeric else None)
                yield from ((left, kind), (right, kind))
            case ast.Slice():
                yield from ((node.lower, "number"), (node.upper, "number"))
            case ast.Call(func=ast.Name(id="len" | "range" as name)):
                yield from ((a, "collection" if name == "len" else "number") for a in node.args)
            case ast.Attribute():
                yield node.value, _METHODS.get(node.attr)
