"""Journal entries as spans. An entry is written as its work ends, so its arrival gives the time."""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from evo.agents.tools.kit import ToolUse
from evo.core.candidate import digest
from evo.core.evaluation import Evaluation
from evo.journal import Entry
from evo.journal.records import (
    SCREEN,
    Answer,
    Call,
    Ending,
    Generation,
    Header,
    Proposed,
    Question,
    Release,
    Reservation,
)
from evo.tracking.traces_genai import OPERATION, Attributes, Conventions

ERROR = "error.type"
_OF_A_PROPOSAL = (
    *("index", "generation", "operator", "tier", "model", "outcome", "candidate"),
    *("fitness", "score", "gained", "tokens", "usd"),
)
_OF_AN_EVALUATION = ("stage", "fitness", "tests_passed", "tests_total", "score", "provisional")
"""Fields are named one by one, so that no diff, and no reason that quotes code, is among them."""
_AWAITED = ("propose/", "question/")
"""Steps that an entry of their own will end."""


def _new_id() -> int:
    return secrets.randbits(64) or 1


@dataclass(frozen=True)
class Span:
    """Finished work. Times are nanoseconds since the epoch."""

    name: str
    start: int
    end: int
    attributes: Attributes
    parent: int | None
    id: int = field(default_factory=_new_id)


@dataclass
class _Step:
    start: int
    end: int
    id: int = field(default_factory=_new_id)
    attempts: list[int] = field(default_factory=list)
    """When each attempt at its present call began."""
    refused: bool = False
    """The provider turned down the last of them."""
    model: str = ""
    """That of its present call."""


class Spans:
    """Gives `send` a span for each step, call and evaluation. It keeps only what is under way."""

    def __init__(self, header: Header, conventions: Conventions, send: Callable[[Span], None]) -> None:
        self._header, self._conventions, self._send = header, conventions, send
        self._root = _new_id()
        self._began = self._before = self._now = time.time_ns()
        self._worked = False
        self._ending: Ending | None = None
        self._steps: dict[str, _Step] = {}
        self._unclaimed: dict[str, list[Span]] = {}
        """Evaluations by their key, until a proposal turns out to have made that candidate."""
        kinds: dict[type, Callable[[Entry], object]] = {
            Reservation: self._attempt,
            Release: self._release,
            Call: self._call,
            ToolUse: self._tool,
            Evaluation: self._evaluation,
            Proposed: self._proposal,
            Question: lambda entry: self._step(entry.place),
            Answer: self._answer,
            Generation: self._tidy,
            Ending: self._end,
        }
        self._handlers = {kind.__name__: handler for kind, handler in kinds.items()}

    def __call__(self, entry: Entry) -> None:
        self._worked, self._before, self._now = True, self._now, max(self._now, time.time_ns())
        if handler := self._handlers.get(entry.kind):
            handler(entry)

    def close(self) -> Span | None:
        """End what is still under way, and return the span of the run; or nothing, if it did no new work."""
        self._now = max(self._now, time.time_ns())
        for place, step in list(self._steps.items()):
            if (step.attempts and not step.refused) or place.startswith("question/"):
                step.end = self._now
            self._close(place, {"evo.unfinished": place.startswith(_AWAITED) or None})
        for spans in self._unclaimed.values():
            for span in spans:
                self._send(span)
        return self._run() if self._worked else None

    def _run(self) -> Span:
        header, ending = self._header, self._ending
        found: Attributes = {OPERATION: "invoke_workflow", "gen_ai.workflow.name": header.strategy}
        found["gen_ai.agent.name"] = header.strategy  # Versions of the conventions differ on which it is.
        found |= {f"evo.{name}": getattr(header, name) for name in ("id", "task", "models", "seed")}
        if ending:
            found |= {
                f"evo.{key}": getattr(ending, key) for key in ("stop_reason", "solved", "hidden_passed")
            }
            found |= {"evo.fitness": ending.best.fitness, "evo.score": ending.best.score}
        found[ERROR] = "no_result" if not ending else "run_failed" if ending.stop_reason == "error" else None
        return Span(f"invoke_workflow {header.strategy}", self._began, self._now, found, None, self._root)

    def _step(self, place: str) -> _Step:
        if place not in self._steps:
            self._steps[place] = _Step(self._now, self._now)
        return self._steps[place]

    def _attempt(self, entry: Entry) -> None:
        step = self._step(entry.place)
        step.attempts.append(self._now)
        step.refused, step.model = False, entry.data["model"]

    def _release(self, entry: Entry) -> None:
        step = self._step(entry.place)
        step.refused, step.end = True, self._now

    def _call(self, entry: Entry) -> None:
        call, step = entry.parse(Call), self._step(entry.place)
        step.end, step.model = self._now, call.model
        self._send_call(step, self._conventions.of(call))

    def _send_call(self, step: _Step, found: Attributes) -> None:
        """The conventions want one span for a call with all its retries."""
        name, found["evo.attempts"] = f"{found[OPERATION]} {step.model}", len(step.attempts) or 1
        self._send(Span(name, min(step.attempts, default=step.start), step.end, found, step.id))
        step.attempts.clear()

    def _tool(self, entry: Entry) -> None:
        step, name = self._step(entry.place), entry.data["tool"][:64]  # A model can make up any name.
        found: Attributes = {OPERATION: "execute_tool", "gen_ai.tool.name": name}
        self._send(Span(f"execute_tool {name}", step.end, self._now, found, step.id))
        step.end = self._now

    def _evaluation(self, entry: Entry) -> None:
        seconds = entry.data["seconds"]
        found = _fields(entry, _OF_AN_EVALUATION) | {f"evo.seconds.{key}": seconds[key] for key in seconds}
        found |= {"evo.place": entry.place, "evo.rejected": entry.data["rejected"] is not None}
        start = max(self._began, self._now - int(sum(seconds.values()) * 1e9))
        span = Span("evaluate", start, self._now, found, self._root)
        if entry.place == SCREEN or entry.key in self._unclaimed:
            self._unclaimed.setdefault(entry.key, []).append(span)
        else:
            self._send(span)

    def _proposal(self, entry: Entry) -> None:
        step = self._step(entry.place)
        for span in self._unclaimed.pop(digest(entry.data["candidate"]), ()):
            step.start = min(step.start, span.start)
            self._send(replace(span, parent=step.id))
        step.end = self._now
        self._close(entry.place, _fields(entry, _OF_A_PROPOSAL))

    def _answer(self, entry: Entry) -> None:
        # A question that is asked again after a resume is not journaled again.
        self._steps.setdefault(entry.place, _Step(self._before, self._now)).end = self._now
        self._close(entry.place, {})

    def _tidy(self, _: Entry) -> None:
        """No entry ends a step that only talks, so it ends with the next generation that finds it idle."""
        for place, step in list(self._steps.items()):
            if not step.attempts and not place.startswith(_AWAITED):
                self._close(place, {})

    def _end(self, entry: Entry) -> None:
        self._ending = entry.parse(Ending)

    def _close(self, place: str, found: Attributes) -> None:
        step = self._steps.pop(place)
        if step.attempts:
            error = "provider_error" if step.refused else "no_reply"
            self._send_call(step, self._conventions.of_model(step.model) | {ERROR: error})
        name = place.partition("/")[0]
        self._send(Span(name, step.start, step.end, found | {"evo.place": place}, self._root, step.id))


def _fields(entry: Entry, names: tuple[str, ...]) -> Attributes:
    return {f"evo.{name}": entry.data[name] for name in names}
