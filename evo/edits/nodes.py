"""Small questions about the nodes of a Python syntax tree."""

import ast
from collections.abc import Iterable

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


def is_docstring(statement: ast.stmt) -> bool:
    """Whether a statement is a bare constant, which does nothing."""
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def names_in(nodes: Iterable[ast.AST], context: type[ast.expr_context] = ast.expr_context) -> frozenset[str]:
    """The variables among `nodes`; with a `context`, only those that are used so."""
    return frozenset(n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, context))
