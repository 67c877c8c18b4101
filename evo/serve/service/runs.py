"""How a run stands."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Literal

from evo.analysis.digest import Digest, Row
from evo.core.errors import InputError
from evo.experiment.folder import CONFIG, read_config
from evo.experiment.inbox import Inbox
from evo.experiment.settings import Config
from evo.serve.service.catalogue import id_of
from evo.serve.service.shape import Shape, Text

Status = Literal["queued", "running", "waiting", "stopped", "finished", "failed"]
_AT_REST: dict[str, Status] = {
    "not started": "queued",
    "unfinished": "stopped",
    "finished": "finished",
    "failed": "failed",
}
_OF_THE_BEST = ("fitness", "tests_passed", "tests_total", "score")


class RunRow(Shape):
    """A run, as a list shows it."""

    id: str
    name: Text
    """Of its folder."""
    within: str
    """The id of the folder above, such as its sweep's."""
    status: Status
    """`waiting` is for a person. A `stopped` or `failed` run can be resumed, and so can a `finished` one with
    a raised budget. A `queued` one is a job of a sweep."""
    accepted: bool = False
    """Solved, and not refuted by hidden tests."""
    plan_only: bool = False
    """It was asked for a plan or an answer, and for no patch."""
    task: Text = ""
    strategy: Text = ""
    models: Text = ""
    seed: int | None = None
    started: Text | None = None
    fitness: float | None = None
    tests_passed: int | None = None
    tests_total: int | None = None
    score: float | None = None
    candidates: int = 0
    tokens: int | None = 0
    usd: float | None = 0
    """`null` if a price is unknown."""
    seconds: float = 0

    @property
    def is_live(self) -> bool:
        """Whether a process is at work on it."""
        return self.status in ("running", "waiting")


class OpenQuestion(Shape):
    """What a run asks of a person."""

    key: str
    text: Text
    detail: Text = ""
    ticket: Text | None = None
    """If it asks for a merge: the ticket, whose diff is `detail`."""


class FunnelStage(Shape):
    """One stage of the cascade, and the proposals that came to it."""

    stage: Text
    reached: int
    stopped: int


class RunInfo(RunRow):
    """A run in full."""

    folder: Text
    goal: Text | None = None
    budget: dict[Text, float | None] = {}
    stop_reason: Text | None = None
    verdict: Text | None = None
    """The result in words, once it has ended."""
    error: Text | None = None
    winner: Text | None = None
    """The id of the candidate that it handed in."""
    question: OpenQuestion | None = None
    funnel: list[FunnelStage] = []
    warnings: list[Text] = []
    """What it has warned of, if this server started it."""


def row(folder: Path, digest: Digest, *, is_live: bool, failure: str | None = None) -> RunRow:
    """The run in `folder`, as a list shows it."""
    return RunRow(**_facts(folder, digest, is_live, failure))


def info(folder: Path, digest: Digest, *, is_live: bool, failure: str | None, warnings: list[str]) -> RunInfo:
    """The run in `folder`. A `failure` of its process may be in no journal, as that of a broken task is."""
    facts, config = _facts(folder, digest, is_live, failure), {}
    with suppress(InputError, OSError):
        status = (folder / CONFIG).stat()
        config = _config(folder, (status.st_ino, status.st_mtime_ns))
    budget = config.get("budget") or digest.budget or {}
    facts |= {"folder": str(folder), "goal": config.get("goal"), "budget": budget}
    return RunInfo(
        **facts,
        warnings=warnings,
        verdict=digest.verdict,
        winner=digest.winner,
        question=OpenQuestion(**digest.question) if digest.question and _asks(folder, digest) else None,
        funnel=[FunnelStage(**each) for each in digest.rows("stages")],
    )


@lru_cache(maxsize=64)
def _config(folder: Path, _state: object) -> Config:
    """Parsing it takes longer than all else in a look at a live run."""
    return read_config(folder)


def _facts(folder: Path, digest: Digest, is_live: bool, failure: str | None) -> Row:
    facts = {name: each[name] for each in digest.generations[-1:] for name in _OF_THE_BEST} | digest.run
    facts |= {"id": id_of(folder), "name": folder.name, "within": id_of(folder.parent)}
    facts |= {"accepted": digest.accepted, "plan_only": digest.plan_only}
    if is_live:
        return facts | {"status": "waiting" if _asks(folder, digest) else "running"}
    if failure:
        return facts | {"status": "failed", "error": failure}
    return facts | {"status": _AT_REST[digest.run["status"]]}


def _asks(folder: Path, digest: Digest) -> bool:
    return digest.question is not None and Inbox(folder).peek(digest.question["key"]) is None
