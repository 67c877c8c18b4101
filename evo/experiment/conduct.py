"""Conducting a run: from a config to a run folder with its result, for the command and for Python alike."""

import asyncio
import uuid
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, AsyncExitStack, ExitStack, closing, nullcontext, suppress
from pathlib import Path
from typing import Any

from evo.analysis.result import Result
from evo.experiment.folder import RunFolder
from evo.experiment.plan import Plan, make_plan
from evo.experiment.search import get_ready
from evo.experiment.settings import Config
from evo.repo import export_patch, scratch_folder
from evo.tracking import Tracker

Watch = Callable[[Plan, RunFolder], AbstractContextManager[object]]
"""Shows a run while it goes on."""


def conduct(
    config: Config, *, sweep: bool = False, watch: Watch = lambda *_: nullcontext()
) -> tuple[Result, Plan]:
    """Do the run that `config` describes, or what is left of it.

    Once the search has begun, an error or a Ctrl-C gives a result like any other, with that `stop_reason`.
    """
    with scratch_folder() as scratch, ExitStack() as stack:
        plan = make_plan(config, scratch)
        folder = RunFolder(plan, sweep=sweep)
        stack.enter_context(closing(folder.journal))

        def track() -> None:
            if plan.settings.tracking == "mlflow":
                tracker = Tracker(folder.path, folder.header)
                stack.callback(lambda: tracker.finish(folder.summary.result))
                folder.journal.follow(tracker)

        if _is_finished(plan, folder):
            track()
        else:
            with watch(plan, folder):
                _run_to_the_end(_search(plan, folder, scratch, when_ready=track))
        result = folder.summary.result
        if result is None:  # Interrupted before the search began.
            raise KeyboardInterrupt
        folder.write("result.json", result.to_json().encode())
        from evo.analysis.report import write_report  # pandas and matplotlib take a second to load.

        write_report(result)
        return result, plan


def _is_finished(plan: Plan, folder: RunFolder) -> bool:
    ending = folder.summary.ending
    if ending is None or ending.stop_reason in ("interrupted", "error"):
        return False
    return ending.budget == vars(plan.settings.budget) and (folder.path / "best.patch").exists()


async def _search(plan: Plan, folder: RunFolder, scratch: Path, when_ready: Callable[[], None]) -> None:
    async with AsyncExitStack() as stack:
        try:
            search = await get_ready(plan, folder, scratch, stack)
        except BaseException:
            folder.discard_if_unused()
            raise
        when_ready()
        ending, best = await search.finish()
    # A replay that was cut short knows less than the ending that is already there.
    if not (folder.summary.ending and ending.stop_reason == "interrupted"):
        folder.write("best.patch", export_patch(plan.snapshot, best.candidate))
        folder.journal.append("end", uuid.uuid4().hex, ending)


def _run_to_the_end(work: Coroutine[Any, Any, None]) -> None:
    """Run `work` in another thread, so that it works inside a notebook's loop too. Ctrl-C cancels it."""
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    loop = runner.get_loop()
    task = loop.create_task(work)

    def drive() -> None:
        with runner, suppress(asyncio.CancelledError):
            loop.run_until_complete(task)

    with ThreadPoolExecutor(1, thread_name_prefix="evo-run") as thread:
        driving = thread.submit(drive)
        try:
            driving.result()
        except KeyboardInterrupt:
            loop.call_soon_threadsafe(task.cancel)
            driving.result()
