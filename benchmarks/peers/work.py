"""The repositories that the tools work on, and the stand-in's edits to them."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.released import Fault, source
from benchmarks.simulated import FIVE_BUGS, Bugs, Simulated
from evo.repo.tasks import bundled_tasks

Edit = tuple[str, str]
"""Whole lines that stand once in a file, and what they become. Neither has a final line end."""
Model = Callable[[str, int], Edit | None]
"""The answer to the call with this number, whose prompt shows this as the current code."""


@dataclass(frozen=True)
class Work:
    """The folder `original` with `faults` in its file `path`, and the arguments for pytest."""

    original: Path
    path: str
    faults: tuple[Fault, ...] = ()
    pytest: str = ""

    @property
    def program(self) -> str:
        """The file, with its faults."""
        text = (self.original / self.path).read_text("utf-8")
        for fault in self.faults:
            text = text.replace(fault.right, fault.wrong)
        return text


def calculator() -> Work:
    """One file with 8 tests, of which 3 fail for want of checks in `calculate`."""
    return Work(bundled_tasks()["python-bug-fix"] / "repo", "calculator.py")


def semver() -> Work:
    """328 tests and a fault in `match`. 20 of them run that function, about the median in its file."""
    return _released(replace(FIVE_BUGS, faults=(Fault(FIVE_BUGS.path, '"<": (-1,),', '"<": (1,),'),)))


def five_bugs() -> Work:
    """The task of the simulated model."""
    return _released(FIVE_BUGS)


def _released(bugs: Bugs) -> Work:
    return Work(source(bugs.release), bugs.path, bugs.faults, bugs.pytest)


def simulated(seed: int) -> Model:
    """The simulated model of `five_bugs`. A call with the same number has the same luck in every tool."""
    model = Simulated(FIVE_BUGS)

    def answer(code: str, call: int) -> Edit | None:
        edit = model.edit(code, seed * 1_000_000 + call)
        return (edit.old, edit.new) if edit else None

    return answer


def stamping(work: Work, function: str | None = None) -> Model:
    """A model that opens `function`, or else each function in turn, with ``_ = <number of the call>``.

    So each reply is new code that behaves as before. It replaces the stamp that it is shown there, if any.
    """
    program = work.program
    functions = [node for node in ast.walk(ast.parse(program)) if isinstance(node, ast.FunctionDef)]
    openings = [_opening(program, node) for node in functions if function in (None, node.name)]

    def answer(code: str, call: int) -> Edit:
        opening = openings[call % len(openings)]
        indent = opening.removesuffix(opening.lstrip())
        stamped = re.search(rf"^{indent}_ = \d+\n{re.escape(opening)}", code, re.MULTILINE)
        return stamped[0] if stamped else opening, f"{indent}_ = {call}\n{opening}"

    return answer


def _opening(program: str, function: ast.FunctionDef) -> str:
    """The first lines of a function's body, after its docstring: as few as stand only once in `program`."""
    first = function.body[bool(ast.get_docstring(function))]
    start = min(node.lineno for node in [first, *getattr(first, "decorator_list", [])])
    lines = program.splitlines()[start - 1 :]
    runs = ("\n".join(lines[:length]) for length, last in enumerate(lines, 1) if last)
    return next(run for run in runs if program.count(run) == 1)
