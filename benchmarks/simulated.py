"""A simulated model, and the five-bug task on which tools are compared with it.

The model knows the bugs and nothing of any tool. Whoever calls it cuts the current code out of a tool's
prompt (no earlier program, diff or traceback), and writes its edit in that tool's reply format.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random

from benchmarks.released import Fault, source, with_faults


@dataclass(frozen=True)
class Edit:
    """The whole line `old`, which stands once in the file `path`, becomes `new`. Neither has a line end."""

    path: str
    old: str
    new: str


@dataclass(frozen=True)
class Bugs:
    """One-line `faults` in one module of a `release`, and the arguments with which pytest tests it."""

    release: str
    pytest: str
    faults: tuple[Fault, ...]

    @property
    def path(self) -> str:
        """The module that holds the faults."""
        return self.faults[0].path

    def write(self, repo: Path) -> Path:
        """Make the new folder `repo` a copy of the release, with the faults in it."""
        return with_faults(source(self.release), self.faults, repo)

    @cached_property
    def original(self) -> str:
        """The module as it was released."""
        return (source(self.release) / self.path).read_text("utf-8")

    @cached_property
    def fixes(self) -> tuple[Edit, ...]:
        """The edit that mends each fault."""
        return tuple(map(self.fix, self.faults))

    def fix(self, fault: Fault) -> Edit:
        """The edit that mends `fault`."""
        (line,) = (line for line in self.original.splitlines() if fault.right in line)
        return Edit(fault.path, line.replace(fault.right, fault.wrong), line)

    @cached_property
    def statements(self) -> tuple[str, ...]:
        """The sound one-line statements in functions whose text stands nowhere else in the module."""
        text = "\n".join([self.original, *(fix.old for fix in self.fixes)])
        sound = (line for line in _statements(self.original) if all(line != fix.new for fix in self.fixes))
        return tuple(line for line in dict.fromkeys(sound) if text.count(line.strip()) == 1)


@dataclass(frozen=True)
class Simulated:
    """With the chance `skill` it mends one of the bugs that it is shown. Otherwise its edit is useless."""

    bugs: Bugs
    skill: float = 0.25

    def shown(self, code: str) -> list[Edit]:
        """The fixes of the bugs whose faulty line stands in `code`."""
        lines = code.splitlines()
        return [fix for fix in self.bugs.fixes if fix.old in lines]

    def edit(self, code: str, seed: int) -> Edit | None:
        """Its answer to a prompt that holds `code` as the current code; `None` if no line there will do."""
        rng = Random(seed)
        if rng.random() < self.skill and (fixes := self.shown(code)):
            return rng.choice(fixes)
        lines = set(code.splitlines())
        if not (statements := [line for line in self.bugs.statements if line in lines]):
            return None
        # New code, so no tool can drop it as a repeat; and as large as a fix, so its size gives nothing away.
        old = rng.choice(statements)
        return Edit(
            self.bugs.path, old, old.replace(old.strip(), f"_ = {rng.getrandbits(30)}; {old.strip()}")
        )


def _statements(module: str) -> Iterator[str]:
    lines = module.splitlines()
    for function in ast.walk(ast.parse(module)):
        for node in ast.walk(function) if isinstance(function, ast.FunctionDef) else ():
            if isinstance(node, ast.Assign | ast.AugAssign | ast.Return) and node.lineno == node.end_lineno:
                yield lines[node.lineno - 1]


_VERSION = "src/semver/version.py"

FIVE_BUGS = Bugs(
    "semver==3.0.2",
    "-o addopts= tests",  # Its own options ask for a coverage plug-in.
    (
        Fault(_VERSION, "_cmp(len(a), len(b))", "_cmp(len(b), len(a))"),
        Fault(
            _VERSION, "cls(self._major, self._minor + 1)", "cls(self._major, self._minor + 1, self._patch)"
        ),
        Fault(_VERSION, "slice(index, index + 1)", "slice(index, index + 2)"),
        Fault(_VERSION, '"!=": (-1, 1),', '"!=": (1,),'),
        Fault(_VERSION, "(other.minor >= self.minor)", "(other.minor > self.minor)"),
    ),
)
"""Five independent bugs: each fails tests that no other does."""
