"""Conducting a run: from a config to a run folder with its result, for the command and for Python alike."""

import asyncio
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, AsyncExitStack, ExitStack, closing, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

from evo import edits
from evo.analysis.result import Result, Summary
from evo.core.candidate import Candidate
from evo.experiment.arena import get_ready
from evo.experiment.files import write_whole
from evo.experiment.folder import RunFolder
from evo.experiment.inbox import Either
from evo.experiment.interrupts import Interrupts
from evo.experiment.plan import Plan, make_plan
from evo.experiment.search import Finish, Search
from evo.experiment.settings import Config
from evo.experiment.teams import briefed
from evo.experiment.tuning import tuned
from evo.journal import cannot_write, read
from evo.journal.debates import Debate
from evo.journal.ratchet import Kept, leading_to
from evo.journal.records import CUT_SHORT
from evo.repo import export_patch, scratch_folder
from evo.runtime import Person
from evo.tracking import Parent, Tracker, traced

Watch = Callable[[Plan, RunFolder], AbstractContextManager[Person | None]]
"""Shows a run while it goes on, and gives whoever can answer its questions."""


def conduct(
    config: Config,
    *,
    plots: bool = True,
    parent: Parent | None = None,
    watch: Watch = lambda *_: nullcontext(),
) -> tuple[Result, Plan]:
    """Do the run that `config` describes, or what is left of it.

    An `EvoError` or a Ctrl-C that stops the search gives a result like any other, with that `stop_reason`.
    Any other error, and a Ctrl-C at any other time, is raised once all that there is has been saved.
    """
    interrupts = Interrupts()
    with tuned(), ExitStack() as stack:
        stack.callback(interrupts.release)
        scratch = stack.enter_context(scratch_folder())
        plan = make_plan(config, scratch)
        interrupts.hold()
        folder = stack.enter_context(closing(RunFolder(plan)))
        stack.enter_context(traced(folder.journal, folder.header, (m.model for m in plan.ensemble.members)))

        def when_ready() -> None:
            folder.keep()
            if plan.settings.tracking == "mlflow":
                tracker = Tracker(folder.journal, folder.header, parent)
                stack.callback(lambda: tracker.finish(folder.summary.result))

        finish = None
        if _is_finished(plan, folder):
            when_ready()
        else:
            with (
                _plot_loader(wanted=plots) as when_chosen,
                watch(plan, folder) as person,
                briefed(plan, folder, person) as ready,
            ):
                search = partial(_search, ready, folder, scratch, when_ready, when_chosen, person, interrupts)
                finish = interrupts.run(search)
            _save(finish, plan, folder)
        result = publish(folder.summary, plots=plots, debate=folder.holds(Debate))
        if finish and finish.crash:
            finish.crash.add_note(f"The run is saved in {folder.path}, and can be resumed.")
            raise finish.crash
    if interrupts.count and result.stop_reason != "interrupted":
        raise KeyboardInterrupt(f"The run is saved in {folder.path}.")
    return result, plan


def _is_finished(plan: Plan, folder: RunFolder) -> bool:
    ending = folder.summary.ending
    if ending is None or ending.stop_reason in CUT_SHORT:
        return False
    if plan.settings.least_confidence is not None and ending.solved and ending.confidence is None:
        return False  # It ended without `ci=true`, so nobody may have been asked.
    return ending.budget == vars(plan.settings.budget) and (folder.path / "best.patch").exists()


@contextmanager
def _plot_loader(*, wanted: bool) -> Iterator[Callable[[], object]]:
    """Gives a call that loads pandas and matplotlib on a thread, beside the winner's last test runs.

    Any sooner, it would slow the search. The block waits for it: threads that import one package can clash.
    """
    with ThreadPoolExecutor(1, thread_name_prefix="evo-plots") as thread:
        yield lambda: wanted and thread.submit(import_module, "evo.analysis.figures")


async def _search(
    plan: Plan,
    folder: RunFolder,
    scratch: Path,
    when_ready: Callable[[], None],
    when_chosen: Callable[[], object],
    person: Person | None,
    interrupts: Interrupts,
    stack: AsyncExitStack,
) -> Finish:
    stack.callback(asyncio.create_task(folder.inbox.on_stop(interrupts.stop)).cancel)
    if person:
        person = Either(folder.inbox, person)
    arena = await get_ready(plan, folder, scratch, stack)
    when_ready()
    return await Search(replace(arena, person=person)).finish(when_chosen)


def _save(finish: Finish | None, plan: Plan, folder: RunFolder) -> None:
    # A replay that was cut short knows less than the ending that is already there.
    if finish is None or (folder.summary.ending and finish.ending.stop_reason == "interrupted"):
        folder.keep()
        raise KeyboardInterrupt(f"The run is saved in {folder.path}.")
    _write_patches(finish, plan, folder)
    ending, graded = finish.ending, folder.summary.regraded
    if graded and graded.best.id == ending.best.id:  # The replay knows only this patch's first verdict.
        ending = replace(ending, solved=graded.solved, hidden_passed=graded.hidden_passed, best=graded.best)
    folder.journal.append("end", uuid.uuid4().hex, ending)


def _write_patches(finish: Finish, plan: Plan, folder: RunFolder) -> None:
    best = export_patch(plan.snapshot, finish.best.candidate)
    folder.write("best.patch", best)
    for each in finish.finalists:
        patch = best if each is finish.best else export_patch(plan.snapshot, each.candidate)
        folder.write(f"finalists/{each.id}.patch", patch)
    gains = [entry.parse(Kept) for entry in read(folder.path, Kept)] if folder.holds(Kept) else []
    for gain in leading_to(finish.best.id, gains):
        so_far = edits.unpack(plan.snapshot, gain.hunks)
        folder.write(f"gains/{gain.candidate}.patch", export_patch(plan.snapshot, so_far))
    if finish.written:
        folder.write("tests.patch", export_patch(plan.snapshot, Candidate(plan.snapshot, finish.written)))


def publish(summary: Summary, *, plots: bool, debate: bool = False) -> Result:
    """Write result.json and report.md for a run that has ended; and the transcript, if it had a `debate`."""
    result = summary.result
    assert result, "The journal ends with an ending."
    write_whole(summary.folder / "result.json", result.to_json().encode())
    from evo.analysis.report import write_report

    try:
        if debate:
            from evo.analysis.debates import save_beside

            save_beside(summary.folder)
        write_report(result, plots=plots)
    except OSError as error:
        raise cannot_write(summary.folder / "report.md", error) from error
    return result
