"""Agents that are programs: each turn gets a desk, and what it changes there is its edit."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Annotated

from annotated_types import Ge, Gt, MinLen

from evo import edits
from evo.agents.access import Access
from evo.agents.desk import TEST_COMMAND, Desk, Desks
from evo.core.brief import Brief
from evo.core.candidate import Candidate, Changes
from evo.core.errors import ProviderError, RefusedEditError
from evo.core.model import Message, Reply, Request, Usage
from evo.models.prices import FlatPrice
from evo.runtime import Run, Step

MAX_TEXT = 200_000
MAX_ACTIONS, MAX_ACTION, MAX_LEFT_OUT = 2000, 500, 20
_Dollars = Annotated[float, Ge(0)]


@dataclass
class Account:
    """What a program tells of its turn. It is filled in on the way, so that a time-out loses none of it."""

    text: str = ""
    """Its last word."""
    usage: Usage | None = None
    """Set it only once it covers the whole turn. Its `usd` must be `None` if no cost was reported."""
    actions: list[str] = field(default_factory=list)
    """The tools that it used, or was refused, a line each."""
    problem: str | None = None
    """Why it did not finish, with the remedy."""


@dataclass(frozen=True, kw_only=True)
class Program(Access, ABC):
    """What the kinds `cli`, `acp` and `mcp` have in common. A turn is journaled as a model's call is."""

    name: Annotated[str, MinLen(1)]
    timeout: Annotated[float, Gt(0)] = 1200
    """Seconds for one turn. What it has changed by then is its edit."""
    price: tuple[_Dollars, _Dollars] | None = None
    """USD per million tokens, in and out, for a program that counts tokens and no dollars."""
    turn_usd: _Dollars | None = None
    """What one turn may cost. `budget.usd` needs it, and reserves it before each turn."""
    turn_tokens: Annotated[int, Gt(0)] | None = None
    """The same for `budget.tokens`."""

    @abstractmethod
    async def work(self, desk: Desk, prompt: str, account: Account) -> None:
        """Have the program do one turn. Raise `ProviderError` if it cannot work at all, as with no login."""

    def worst_case(self, request: Request) -> Usage:
        """The allowance of one turn."""
        return Usage(self.turn_tokens or 0, 0, self.turn_usd)

    async def edit(self, step: Step, brief: Brief) -> Changes:
        return await step.once(self.name, brief.parent.candidate, partial(self._edit, brief))

    async def answer(self, step: Step, messages: Sequence[Message]) -> str:
        reply = await step.ask(_Turn(self, step.run, None), messages)
        return "" if reply.problem else reply.text

    async def _edit(self, brief: Brief, step: Step) -> Changes:
        run, parent = step.run, brief.parent.candidate
        messages = run.prompts.work(brief, TEST_COMMAND if run.shared[Desks].can_test else None)
        reply = await step.ask(_Turn(self, run, parent), messages)
        if reply.hunks:
            return edits.unpack(parent, reply.hunks).changes
        # An agent that cannot write files answers with blocks. A text that was cut may lack one.
        if "SEARCH" in reply.text and not reply.problem and len(reply.text) < MAX_TEXT:
            return edits.apply_reply(reply.text, parent)
        raise RefusedEditError(reply.problem or "No file changed that a patch may change.")


@dataclass(frozen=True)
class _Turn:
    """A turn in the shape of a `Model`. With no `parent` it sees the unpatched code, and only talks."""

    program: Program
    run: Run
    parent: Candidate | None

    @property
    def name(self) -> str:
        return self.program.name

    def check(self) -> None:
        self.program.check()

    def worst_case(self, request: Request) -> Usage:
        return self.program.worst_case(request)

    async def complete(self, request: Request) -> Reply:
        program, parent, account = self.program, self.parent, Account()
        desks: Desks = self.run.shared[Desks]
        async with desks.open({} if parent is None else parent.changes, program) as desk:
            failure = await self._work(desk, "\n\n".join(each.content for each in request.messages), account)
            changes = await self._changes(desk, account)
        if failure:
            if not changes:
                raise failure
            account.problem = str(failure)  # The work is paid for. If the fault lasts, the next turn tells.
        return Reply(
            program.redacted(account.text)[-MAX_TEXT:],
            self._usage(account.usage),
            account.problem and program.redacted(account.problem),
            hunks=() if parent is None else edits.pack(Candidate(parent).changed(changes)),
            actions=tuple(program.redacted(each)[:MAX_ACTION] for each in account.actions[:MAX_ACTIONS]),
        )

    async def _work(self, desk: Desk, prompt: str, account: Account) -> ProviderError | None:
        try:
            async with asyncio.timeout(self.program.timeout) as deadline:
                await self.program.work(desk, prompt, account)
        except TimeoutError:
            if not deadline.expired():
                raise
            account.problem = f"Its turn was stopped after {self.program.timeout:g} s. Raise its `timeout`."
        except ProviderError as error:
            error.args = (self.program.redacted(str(error)),)
            if not error.maybe_billed:
                raise
            return error
        return None

    async def _changes(self, desk: Desk, account: Account) -> Changes:
        if self.parent is None:
            return {}
        changes, left_out = await asyncio.to_thread(desk.tree.changes, self.parent, self.run.editable.allows)
        notes = [f"left out {path}: {why}" for path, why in islice(left_out.items(), MAX_LEFT_OUT)]
        account.actions = [*account.actions[: MAX_ACTIONS - len(notes)], *notes]
        if leaky := [path for path, text in changes.items() if text and self._leaks(path, text)]:
            account.problem = f"It wrote one of its own keys into {leaky[0]}, so its edit is dropped."
            return {}
        return changes

    def _leaks(self, path: str, text: str) -> bool:
        before = "" if self.parent is None else self.parent.get(path, "")
        return self.program.redacted(text) != text and self.program.redacted(before) == before

    def _usage(self, told: Usage | None) -> Usage:
        """With no cost to its name, a turn is never free. The budget then keeps its allowance reserved."""
        program, usage = self.program, told or Usage(usd=None)
        if usage.tokens and usage.usd is None and program.price:
            return replace(
                usage, usd=FlatPrice(*program.price).at_most(usage.input_tokens, usage.output_tokens)
            )
        return usage
