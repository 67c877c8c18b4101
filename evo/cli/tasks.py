"""`evo tasks`. Each action returns its exit status."""

import asyncio
import textwrap
from argparse import Namespace
from pathlib import Path

from joblib import cpu_count

from evo import sandbox
from evo.cli.terminal import console, harmless
from evo.core.errors import EvoError
from evo.repo import find_tasks, load_task
from evo.tasks import checking


def show(arguments: Namespace) -> int:
    """`evo tasks list`."""
    tasks = [load_task(name) for name in find_tasks(arguments.suite)]
    rows = [(task.name, " ".join(task.tags), task.goal.partition("\n")[0].lstrip("# ")) for task in tasks]
    names, tags = (max(len(row[column]) for row in rows) for column in (0, 1))
    for name, words, title in rows:
        console.print(harmless(f"{name:<{names}}  {words:<{tags}}  {title}"))
    return 0


def check(arguments: Namespace) -> int:
    """`evo tasks check`."""
    names = list(dict.fromkeys(name for suite in arguments.suites for name in find_tasks(suite)))
    sound = asyncio.run(_check_all(names))
    console.print(f"{sound} of {len(names)} sound")
    return int(sound < len(names))


async def _check_all(names: list[str]) -> int:
    kind, cores = await sandbox.choose(), cpu_count()
    slots, width = asyncio.Semaphore(cores), max(len(Path(name).name) for name in names)

    async def verdict(name: str) -> tuple[bool, str]:
        async with slots:
            try:
                return True, await checking.check(
                    load_task(name), sandbox=kind, workers=cores // len(names) or 1
                )
            except EvoError as error:
                return False, str(error)

    sound = 0
    for name, job in [(name, asyncio.create_task(verdict(name))) for name in names]:
        holds, words = await job
        sound += holds
        words = textwrap.indent(words, " " * 8).strip()
        console.print(harmless(f"{'ok' if holds else 'FAILED':<8}{Path(name).name:<{width}}  {words}"))
    return sound
