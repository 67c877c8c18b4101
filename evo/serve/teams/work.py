"""What a worker does for a team. Its working folder is the repository, whose .env no other process loads."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from evo import journal
from evo.analysis import distilling
from evo.branches import applying, trees
from evo.branches.branch import DETACHED, Branch, branches, new_name
from evo.branches.copies import copy_task
from evo.branches.planning import config_of
from evo.branches.repository import Repository
from evo.branches.runs import Source, StoredRun, user_task
from evo.core.errors import InputError
from evo.core.task import Task
from evo.experiment import origins
from evo.experiment.ensemble import assemble
from evo.experiment.inbox import Inbox
from evo.experiment.resume import config_to_resume
from evo.experiment.settings import Config, Settings
from evo.journal.records import CUT_SHORT
from evo.sandbox import discard
from evo.serve.service.worker import Worker
from evo.serve.teams.office import Desk, Office

KEPT_COPIES = 10
"""A job that is over keeps its copy of the code while it is among so many of the team's newest."""
_USUAL = ("strategy=team", "strategy.approval=person", "ci=false", "tracking=none")
"""MLflow's store would be a new file in the repository."""


def check(worker: Worker, team: str, keys: list[str]) -> None:
    """Raise what would keep any job from starting here with `keys`."""
    with origins.named(keys):
        config = _config(team, keys, "")
        _ = assemble(Settings.of(config)).agents
    repo = Repository.around(Path.cwd())
    _ = repo.head
    if config["ci"] and config["strategy"]["approval"] == "person":
        raise InputError("With ci=true nobody is asked. Leave it out, or add strategy.approval=automatic.")
    _task_in(repo, config)
    worker.tell(folder=str(repo.top))


def carry_out(worker: Worker, team: str, job: str, overrides: list[str] | None) -> None:
    """Do what is left of a job. Unless the process is killed, the job's card then says what is next."""
    desk = Office(team).job(job)
    try:
        lock = FileLock(desk.lock, timeout=1).acquire()
    except Timeout:  # Another worker has it, such as one that has outlived its server.
        worker.tell(folder=str(desk.run))
        return
    with lock:
        if overrides is None:
            worker.tell(folder=str(desk.run))
        else:
            desk.note(hold=None, error=None)
        try:
            if _is_wanted(desk):
                _work(worker, desk, overrides or [])
        except KeyboardInterrupt:
            pass
        except Exception as error:
            _fail(desk, str(error) or repr(error))
            raise
        desk.note(starts=0)


def _config(team: str, keys: Sequence[str], wish: str) -> Config:
    given = {"goal": wish or None, "start": None, "plan": {"text": None, "only": False}}
    return config_of([*_USUAL, *keys, f"strategy.name='{team}'"], **given)


def _task_in(repo: Repository, config: Config) -> Task:
    if not (task := user_task(config)).repo.is_relative_to(repo.top):
        raise InputError(f"task: {task.repo} is outside the repository. Name a folder in it, such as task=.")
    return task


def _work(worker: Worker, desk: Desk, overrides: list[str]) -> None:
    if desk.has_begun and not desk.copy.exists():
        raise InputError("The job's copy of the code is gone, so it cannot go on. Give the wish again.")
    config = config_to_resume(desk.run, overrides) if desk.has_begun else _on_a_copy(desk)
    with _stopping_when_unwanted(desk):
        result = worker.conduct(config)
    if not (run := StoredRun.at(desk.run)).records(Source):
        run.note(Source(desk.card.source))
    if result.error:
        _fail(desk, result.error)
    elif result.stop_reason not in CUT_SHORT and desk.card.hold != "cancelled":
        branch = _on_a_branch(desk, run).name if result.patch else None
        winner = distilling.distil(desk.run, keep=True).winner
        desk.note(delivered=winner or "", branch=branch, hold=None, error=None)
        for old in desk.office.jobs[:-KEPT_COPIES]:
            if (old.card.delivered is not None or old.card.hold == "cancelled") and not old.is_live:
                discard(old.copy)


def _on_a_copy(desk: Desk) -> Config:
    """The committed code stays the same whatever the user does meanwhile, so the run can be resumed."""
    config = _config(desk.office.name, desk.office.orders.keys, desk.card.wish)
    task = _task_in(repo := Repository.around(Path.cwd()), config)
    commit, source = repo.head, Source.of(config).task
    copy = copy_task(repo, task, trees.tree_of(repo, commit), desk.copy / task.name)
    desk.note(commit=commit, base=repo.current or DETACHED, source=source)
    return config | {"task": str(copy), "out": str(desk.run)}


def _on_a_branch(desk: Desk, run: StoredRun) -> Branch:
    """It begins at the commit that the team saw, where the patch fits whatever was committed since."""
    repo, card = Repository.around(Path.cwd()), desk.card
    for branch in branches(repo):
        if (last := branch.last("patch")) and last.is_of(run):
            return applying.update(branch, run, tests=False)
    name = new_name(repo, None, f"{desk.office.name} {desk.id} {applying.title(run)}")
    return Branch.begin(
        repo, name, applying.commit_patch(repo, run, card.commit, card.commit, base=card.base)
    )


def _fail(desk: Desk, error: str) -> None:
    if desk.card.hold != "cancelled":
        desk.note(hold="failed", error=error)


def _is_wanted(desk: Desk) -> bool:
    return desk.office.orders.at_work and not desk.card.hold


@contextmanager
def _stopping_when_unwanted(desk: Desk) -> Iterator[None]:
    """The worker looks for itself, so that a stop needs no server, and is not missed as the run starts."""
    over = threading.Event()

    def look() -> None:
        while not over.wait(0.5):
            with suppress(InputError):  # Orders that are damaged now may be mended, and then say stop.
                if not _is_wanted(desk) and journal.is_held(desk.run):
                    Inbox(desk.run).ask_to_stop()

    threading.Thread(target=look, daemon=True).start()
    try:
        yield
    finally:
        over.set()
