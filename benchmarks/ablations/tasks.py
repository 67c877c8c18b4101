"""The tasks of the ablations, and the simulated model as one of evo's."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

from benchmarks.released import Fault
from benchmarks.simulated import FIVE_BUGS, Bugs, Edit, Simulated
from evo.core.model import Reply, Request, Usage

CARELESS = 0.25
"""The share of useless edits that put in one of the task's slips, if the prompt shows a line for one."""
BLOCK = "{edit.path}\n<<<<<<< SEARCH\n{edit.old}\n=======\n{edit.new}\n>>>>>>> REPLACE"
REPLY_TOKENS = 300
OUTPUT_PRICE = 5
"""As a multiple of the input price."""


@dataclass(frozen=True)
class Task:
    """Bugs to mend. `slips` are bugs that the model may add, so not every change of outcome is progress."""

    bugs: Bugs
    slips: tuple[Fault, ...] = ()

    @cached_property
    def known(self) -> Bugs:
        """All that the model can mend."""
        return replace(self.bugs, faults=self.bugs.faults + self.slips)


def _like(model: Bugs, faults: dict[str, str], slips: dict[str, str]) -> Task:
    bugs = replace(model, faults=tuple(Fault(model.path, *each) for each in faults.items()))
    return Task(bugs, tuple(Fault(model.path, *each) for each in slips.items()))


_FOUR_BUGS = Bugs(
    "cachetools==5.5.0",
    "tests",
    tuple(
        Fault("src/cachetools/__init__.py", right, wrong)
        for right, wrong in [
            ("move_to_end(key, last=False)", "move_to_end(key, last=True)"),
            ("most_common(1)", "most_common()[-1:]"),
            ("self.__ttu(key, value, time)", "self.__ttu(key, value, time + 1)"),
            ("time + self.__ttl", "time + self.__ttl + 1"),
        ]
    ),
)
_TTL_SLIPS = {"link.next = root = self.__root": "link.next = root = link", "return self.__ttl": "return 0"}
_COMPARE_SLIPS = {"x = _cmp(v1, v2)": "x = _cmp(v2, v1)", 'a, b = a or "", b or ""': "a, b = a or b, b or a"}

TUNING = {
    "one": _like(_FOUR_BUGS, {"time + self.__ttl": "time + self.__ttl + 1"}, _TTL_SLIPS),
    "several": Task(_FOUR_BUGS),
    "setback": _like(
        _FOUR_BUGS,
        {"self.__ttl = ttl": "self.__ttl = ttl + 1", "time + self.__ttl": "time + self.__ttl - 1"},
        _TTL_SLIPS,
    ),
    "plateau": _like(
        _FOUR_BUGS,
        {"self.__ttl = ttl": "self.__ttl = ttl + 1", "time + self.__ttl": "time + self.__ttl + 1"},
        _TTL_SLIPS,
    ),
}
"""The tasks on which the defaults were chosen."""

REPORTED = {
    "one": _like(FIVE_BUGS, {"_cmp(len(a), len(b))": "_cmp(len(b), len(a))"}, _COMPARE_SLIPS),
    "several": Task(FIVE_BUGS),
    # The two bugs partly cancel, so mending either one breaks tests.
    "setback": _like(
        FIVE_BUGS,
        {"_nat_cmp(rc1, rc2)": "_nat_cmp(rc2, rc1)", "_tag(sub_a, sub_b)": "_tag(sub_b, sub_a)"},
        _COMPARE_SLIPS,
    ),
    # Mending either one changes how the tests fail, and passes none of them.
    "plateau": _like(
        FIVE_BUGS,
        {'"%s=%r"': '"%s:%r"', '"%s(%s)"': '"%s[%s]"'},
        {"minor=self.minor,": "minor=self.major,", "patch=self.patch,": "patch=self.minor,"},
    ),
    # Mending either one changes nothing that a test shows.
    "silent": _like(
        FIVE_BUGS,
        {
            "(self.major == other.major)": "(self.major is other)",
            "(self.prerelease == other.prerelease)": "(self.prerelease is other)",
        },
        {"(0 == self.major == other.major)": "(0 != self.major == other.major)"},
    ),
}

TASKS = {"tuning": TUNING, "reported": REPORTED}


@dataclass(frozen=True)
class Tier:
    """A `Model` that answers for `TASKS[group][task]`. `price` is in USD per million input tokens."""

    name: str
    group: str
    task: str
    skill: float
    price: float

    def check(self) -> None:
        """It needs nothing."""

    def worst_case(self, request: Request) -> Usage:
        """Also the bill, since all replies count as equally long."""
        tokens = sum(len(message.content) for message in request.messages) // 4
        return Usage(tokens, REPLY_TOKENS, self.price * (tokens + OUTPUT_PRICE * REPLY_TOKENS) / 1e6)

    async def complete(self, request: Request) -> Reply:
        """One edit of the code in the prompt. A review gets no rating, and is paid for all the same."""
        edit = self._edit(current_code(request), request.seed)
        text = BLOCK.format(edit=edit) if edit else "No edit."
        return Reply(text, self.worst_case(request))

    def _edit(self, code: str, seed: int) -> Edit | None:
        task, rng = TASKS[self.group][self.task], Random(f"slip/{seed}")
        edit = Simulated(task.known, self.skill).edit(code, seed)
        slips = [fix for fix in map(task.known.fix, task.slips) if fix.new in code.splitlines()]
        if edit in task.known.fixes or not slips or rng.random() >= CARELESS:
            return edit
        fix = rng.choice(slips)
        return Edit(fix.path, fix.new, fix.old)


def current_code(request: Request) -> str:
    """The part of evo's prompt that shows the code to edit."""
    found = re.search(r"^# Code$(.*?)^# Failures$", request.messages[-1].content, re.DOTALL | re.MULTILINE)
    return found[1] if found else ""
