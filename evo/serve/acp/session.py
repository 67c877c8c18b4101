"""One conversation: each prompt starts a run or answers it, and the turn follows that run."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from acp import schema
from pydantic import ValidationError

from evo.core.errors import EvoError, InputError
from evo.core.markdown import fenced
from evo.core.task import DEFAULT_GOAL
from evo.serve.acp import prompts, showing
from evo.serve.acp.editor import Choices, Editor, code, content
from evo.serve.acp.offering import offer
from evo.serve.service import Limits, Reply, RunInfo
from evo.serve.service.assistant import MODES, Assistant
from evo.serve.service.requests import MAX_TEXT
from evo.serve.service.runs import OpenQuestion
from evo.serve.service.warm import in_thread

_MERGE: Choices = {
    "approve": ("Merge", "allow_once"),
    "change": ("Ask for changes", "reject_once"),
    "drop": ("Drop the ticket", "reject_once"),
}


class Session:
    """It has one run at a time."""

    def __init__(self, editor: Editor, assistant: Assistant, mode: str) -> None:
        self.editor, self.assistant, self.mode = editor, assistant, mode
        self._lock = asyncio.Lock()
        self._turns: set[asyncio.Task[None]] = set()
        self._run: str | None = None
        self._question: OpenQuestion | None = None
        """The one that the next prompt answers."""
        self._planned: tuple[str | None, str] | None = None
        """A goal, and its plan."""
        self._introduction = ""
        self._warned: set[str] = set()

    async def prompt(self, blocks: Sequence[prompts.Block]) -> bool:
        """Take a turn. False if it was cancelled."""
        self._turns.add(turn := asyncio.create_task(self._turn(blocks)))
        turn.add_done_callback(self._turns.discard)
        try:
            await turn
        except asyncio.CancelledError:
            return False
        return True

    def cancel(self) -> None:
        """Have the turn stop its run, and end."""
        for turn in self._turns:
            if not turn.cancelling():
                turn.cancel()

    async def close(self) -> None:
        """Return once its run has stopped."""
        self.cancel()
        async with self._lock:
            await asyncio.to_thread(self.assistant.close)

    async def _turn(self, blocks: Sequence[prompts.Block]) -> None:
        async with self._lock:
            try:
                await self._obey(*prompts.read(blocks, self.editor.cwd))
            except EvoError as error:
                await self.editor.say(fenced(str(error), "text"))
            except asyncio.CancelledError:
                await self._stop()
                raise

    async def _obey(self, command: str | None, text: str) -> None:
        try:
            if command == "resume":
                run = await self._take(self._go_on)
            elif self._question and not command:
                run = await self._take(partial(self._answer, self._question, text))
            else:
                start = partial(self.assistant.take_on, self.mode, *self._wish(command, text))
                await self._stop()
                run = await self._take(start)
        except ValidationError:
            raise InputError(f"That is over the limit of {MAX_TEXT:,} characters. Attach less.") from None
        crew = await asyncio.to_thread(self.assistant.crew, run)
        if crew and (said := showing.introduction(crew, run)) != self._introduction:
            self._introduction = said
            await self.editor.say(said)
        call = await self.editor.begin(showing.progress(run), "execute", "in_progress")
        status = "failed"
        try:
            run = await self._follow(run, call)
            status = "completed" if run.is_live or run.status == "finished" else "failed"
        finally:
            await self.editor.change(call, status=status)
        if not run.is_live:
            await self._conclude(run)

    def _wish(self, command: str | None, text: str) -> tuple[str | None, str | None]:
        """The goal and the plan of a new run."""
        if command != "work":
            return f"{DEFAULT_GOAL}\n\n{text}" if command and text else text, None
        if not self._planned:
            raise InputError("There is no plan yet. Switch to the mode plan-only, and say what you want.")
        if MODES[self.mode].plan_only:
            raise InputError("The mode plan-only writes no patch. Switch to another, and type /work again.")
        goal, plan = self._planned
        return goal, f"{plan}\n\n{text}".strip()

    async def _take(self, begin: Callable[[], RunInfo]) -> RunInfo:
        def work() -> RunInfo:  # A turn that is cancelled meanwhile must still know which run to stop.
            run = begin()
            self._run, self._question = run.id, None
            return run

        return await in_thread(work)

    def _go_on(self) -> RunInfo:
        if not self._run:
            raise InputError("There is no run yet. Say what you want, or type /fix.")
        run = self.assistant.run(self._run)
        return run if run.is_live or run.status == "finished" else self.assistant.resume(run.id, Limits())

    def _answer(self, question: OpenQuestion, text: str) -> RunInfo:
        if not self._is_open(question):
            self._question = None
            raise InputError("That question has been answered elsewhere. Type /resume to follow the run.")
        reply = Reply(key=question.key, decision="change" if question.ticket else None, text=text)
        self.assistant.answer(self._run or "", reply)
        return self._go_on()

    def _is_open(self, question: OpenQuestion) -> bool:
        return self.assistant.run(self._run or "").question == question

    async def _follow(self, run: RunInfo, call: str) -> RunInfo:
        """Until the run ends, or waits for the next prompt."""
        async for update in self.assistant.follow(run.id):
            run = update.run or run
            for warning in (each for each in run.warnings if each not in self._warned):
                self._warned.add(warning)
                await self.editor.say(fenced(warning, "text"))
            await self.editor.change(call, title=showing.progress(run))
            if update.talked or (run.accepted and not run.is_live):
                talk = await asyncio.to_thread(self.assistant.talk, run.id)
                if entries := showing.plan(talk, is_done=run.accepted):
                    await self.editor.send(schema.AgentPlanUpdate(entries=entries))
            # An update may be older than the last answer.
            if run.is_live and run.question and await asyncio.to_thread(self._is_open, run.question):
                await self._ask(run, run.question)
                if self._question:
                    break
        return run

    async def _ask(self, run: RunInfo, question: OpenQuestion) -> None:
        if not question.ticket:
            self._question = question
            asked = fenced(f"{question.text}\n\n{question.detail}", "text")
            await self.editor.say(f"{asked}\n\nYour next message is the answer.")
            return
        title = code(question.text)
        call, choice = await self.editor.ask(title, [content(fenced(question.detail, "diff"))], _MERGE)
        await self.editor.change(call, status="completed" if choice == "approve" else "failed")
        if choice in ("approve", "drop"):
            with suppress(InputError):  # It has been answered elsewhere.
                reply = Reply.model_validate({"key": question.key, "decision": choice})
                await in_thread(lambda: self.assistant.answer(run.id, reply))
        else:
            self._question = question
            await self.editor.say(f"Say what should change in {code(question.ticket)}, or type /resume.")

    async def _conclude(self, run: RunInfo) -> None:
        if not run.started:  # It was refused, and has left nothing to resume.
            self._run = None
            raise EvoError(run.error or "The run was stopped before it began.")
        await self.editor.say(showing.outcome(run))
        if run.status != "finished":
            await self.editor.say("Type /resume to go on.")
        elif run.stop_reason == "planned":
            plan = (await asyncio.to_thread(self.assistant.talk, run.id)).plan or ""
            self._planned = run.goal, plan
            await self.editor.say(
                f"{fenced(plan, 'markdown')}\n\nTo carry it out, switch the mode and type /work."
            )
        else:
            await offer(self.editor, self.assistant, run)

    async def _stop(self) -> None:
        self._question = None
        with suppress(EvoError):  # A run that was refused has left no folder.
            if self._run and (run := await asyncio.to_thread(self.assistant.stop, self._run)).is_live:
                async for _ in self.assistant.follow(run.id):
                    pass
                await self.editor.say(f"Stopped the run in {code(run.folder)}. It can be resumed.")
