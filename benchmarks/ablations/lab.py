"""Many runs on one task, which share its real test results."""

import re
import statistics
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import evo
from benchmarks.ablations.tasks import TASKS, Tier, current_code
from benchmarks.simulated import Simulated
from evo.core.candidate import Candidate
from evo.core.evaluation import Evaluation, Scored
from evo.core.report import Suspect
from evo.experiment.arena import Arena, get_ready
from evo.experiment.composer import Composer
from evo.experiment.ensemble import assemble
from evo.experiment.folder import RunFolder
from evo.experiment.plan import make_plan
from evo.experiment.settings import Config, Settings
from evo.journal import Entry, Journal, Ledger, read
from evo.journal.records import Call
from evo.runtime import Calls, Judge, Steps

T = TypeVar("T")

_USELESS = re.compile(r"\b_ = \d+; ")


@dataclass(frozen=True)
class Setting:
    """Keys of `evo run`, and the skill and price of each simulated tier."""

    keys: str = ""
    fast: tuple[float, float] = (0.25, 1.0)
    strong: tuple[float, float] = (0.25, 1.0)


@dataclass(frozen=True)
class Outcome:
    """How one run went."""

    solved: bool
    calls: int
    usd: float
    prompt: float
    """The median length of its prompts, in characters."""
    on_target: float
    """The share of its calls that showed a faulty line."""


@dataclass
class Memo:
    """A judge that tests each set of bugs once, as a useless edit changes no outcome and no line number."""

    real: Judge
    known: dict[object, Any] = field(default_factory=dict)

    def fingerprint(self, candidate: Candidate) -> str:
        return candidate.id

    async def evaluate(self, candidate: Candidate, **_: object) -> Evaluation:
        bare = _bare(candidate)
        return await self._once(bare.id, partial(self.real.evaluate, bare))

    async def localise(self, scored: Scored, focus: str | None) -> tuple[Suspect, ...]:
        bare = replace(scored, candidate=_bare(scored.candidate))
        return await self._once((bare.id, focus), partial(self.real.localise, bare, focus))

    async def _once(self, key: object, find: Callable[[], Awaitable[T]]) -> T:
        if key not in self.known:
            self.known[key] = await find()
        found: T = self.known[key]
        return found


def _bare(candidate: Candidate) -> Candidate:
    return candidate.changed({path: _USELESS.sub("", candidate[path]) for path in candidate.changes})


@dataclass(frozen=True)
class Lab:
    """The task `TASKS[group][task]`, written to `folder`."""

    group: str
    task: str
    folder: Path

    def __post_init__(self) -> None:
        TASKS[self.group][self.task].bugs.write(self.folder / "repo")

    def keys(self, setting: Setting) -> list[str]:
        """All that `evo run` needs to try `setting` on the task."""
        keys = [f"task={self.folder / 'repo'}", f"test='pytest {TASKS[self.group][self.task].bugs.pytest}'"]
        keys += ["models=endpoint", "tracking=none", "workers=1"]
        for tier, (skill, price) in (("fast", setting.fast), ("strong", setting.strong)):
            own = f"name:{tier},group:{self.group},task:{self.task},skill:{skill},price:{price}"
            keys += [f"~models.{tier}", f"+models.{tier}={{_target_:{Tier.__module__}.Tier,{own}}}"]
        return [*keys, *setting.keys.split()]

    def unassisted(self, setting: Setting, seed: int) -> Outcome:
        """One ordinary run, which tests every candidate."""
        result = evo.run(*self.keys(setting), seed=seed, out=self.folder / f"seed-{seed}")
        return self._outcome(result.solved, list(read(result.folder)))

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[Callable[[Setting, int], Awaitable[Outcome]]]:
        """Gives a function from a setting and a seed to the outcome of that run."""
        (scratch := self.folder / "scratch").mkdir()
        plan = make_plan(_config(*self.keys(Setting()), f"out={self.folder / 'run'}"), scratch)
        async with AsyncExitStack() as stack:
            run_folder = stack.enter_context(closing(RunFolder(plan)))
            arena = await get_ready(plan, run_folder, scratch, stack)
            yield partial(self._run, arena, Memo(arena.cascade))

    async def _run(self, arena: Arena, memo: Memo, setting: Setting, seed: int) -> Outcome:
        settings, ledger, start = Settings.of(_config(*self.keys(setting))), Ledger(), arena.start
        entries: list[Entry] = []
        with tempfile.TemporaryDirectory() as folder, closing(Journal(Path(folder))) as journal:
            journal.follow(ledger, entries.append)
            steps = Steps(journal, ledger, settings.budget)
            run = replace(
                arena.run,
                seed=seed,
                agents=assemble(settings).agents,
                router=settings.router,
                prompts=settings.prompts,
                judge=memo,
                steps=steps,
                calls=Calls(steps, settings.retry, {}),
                start=start,
                width=settings.window,
                stop_when_solved=True,
            )
            winner = await run.follow(settings.strategy, start)
        return self._outcome(winner.evaluation.passed, entries)

    def _outcome(self, solved: bool, journal: Sequence[Entry]) -> Outcome:
        calls = [entry.parse(Call) for entry in journal if entry.holds(Call)]
        model = Simulated(TASKS[self.group][self.task].bugs)
        return Outcome(
            solved=solved,
            calls=len(calls),
            usd=sum(call.reply.usage.usd or 0 for call in calls),
            prompt=statistics.median(sum(len(each.content) for each in c.request.messages) for c in calls),
            on_target=statistics.fmean(bool(model.shown(current_code(call.request))) for call in calls),
        )


@cache
def _config(*keys: str) -> Config:
    config = Composer(list(keys), None).single()
    assert config, "No setting is a sweep."
    return config
