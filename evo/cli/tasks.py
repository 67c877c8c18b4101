"""`evo tasks`. Each action returns its exit status."""

import asyncio
import os
import shlex
import textwrap
from argparse import Namespace
from collections import Counter
from collections.abc import AsyncIterator
from pathlib import Path

from joblib import cpu_count

from evo import sandbox
from evo.cli.terminal import console, say, show_log
from evo.core.errors import EvoError, InputError
from evo.core.paths import expanded
from evo.repo import find_tasks, load_task
from evo.tasks import checking, injection, mining
from evo.tasks.making import Maker, Outcome
from evo.tasks.quixbugs import import_quixbugs
from evo.tasks.scaffold import scaffold
from evo.tasks.swe_bench import import_swe_bench


def show(arguments: Namespace) -> int:
    """`evo tasks list`."""
    tasks = [load_task(name) for name in find_tasks(arguments.suite)]
    rows = [(task.name, " ".join(task.tags), task.goal.partition("\n")[0].lstrip("# ")) for task in tasks]
    names, tags = (max(len(row[column]) for row in rows) for column in (0, 1))
    for name, words, title in rows:
        say(f"{name:<{names}}  {words:<{tags}}  {title}")
    return 0


def check(arguments: Namespace) -> int:
    """`evo tasks check`."""
    kind = _sandbox(arguments)
    names = list(dict.fromkeys(name for suite in arguments.suites for name in find_tasks(suite)))
    sound = asyncio.run(_check_all(names, kind))
    console.print(f"{sound} of {len(names)} sound")
    return int(sound < len(names))


def new(arguments: Namespace) -> int:
    """`evo tasks new`."""
    scaffold(arguments.folder)
    folder = shlex.quote(str(arguments.folder))
    say(f"Wrote {folder}. Make it your own, and then run: evo tasks check {folder}")
    return 0


def inject(arguments: Namespace) -> int:
    """`evo tasks inject`."""
    how = {"faults_each": arguments.faults, "seed": arguments.seed}
    return _follow(injection.inject(_maker(arguments), arguments.repo, arguments.count, **how), arguments)


def mine(arguments: Namespace) -> int:
    """`evo tasks mine`."""
    how = {"since": arguments.since, "max_lines": arguments.max_lines}
    return _follow(mining.mine(_maker(arguments), arguments.repo, arguments.count, **how), arguments)


def swe_bench(arguments: Namespace) -> int:
    """`evo tasks import swe-bench`."""
    how = {"show_tests": arguments.show_tests, "only": arguments.only}
    return _follow(import_swe_bench(_maker(arguments), arguments.file, arguments.repo, **how), arguments)


def quixbugs(arguments: Namespace) -> int:
    """`evo tasks import quixbugs`."""
    return _follow(import_quixbugs(_maker(arguments), arguments.folder, only=arguments.only), arguments)


async def _check_all(names: list[str], kind: sandbox.Kind) -> int:
    cores, width = cpu_count(), max(len(Path(name).name) for name in names)
    slots, workers = asyncio.Semaphore(cores), cores // len(names) or 1

    async def verdict(name: str) -> tuple[bool, str]:
        async with slots:
            try:
                return True, await checking.check(load_task(name), sandbox=kind, workers=workers)
            except EvoError as error:
                return False, str(error)

    sound = 0
    for name, job in [(name, asyncio.create_task(verdict(name))) for name in names]:
        holds, words = await job
        sound += holds
        _line("ok" if holds else "FAILED", Path(name).name.ljust(width), words)
    return sound


def _sandbox(arguments: Namespace) -> sandbox.Kind:
    show_log()
    return "none" if arguments.sandbox == "none" else asyncio.run(sandbox.insist("--sandbox none"))


def _maker(arguments: Namespace) -> Maker:
    if arguments.out.exists() and not arguments.out.is_dir():
        raise InputError(f"--out: {arguments.out} is a file. Name a folder.")
    settings = {key: value for key in arguments.settings if (value := getattr(arguments, key))}
    if "through" in settings and arguments.sandbox != "none":
        raise InputError("--through runs its command outside the sandbox. Allow that with --sandbox none.")
    # In task.yaml a relative path starts at the repository, which suits only one that `setup` makes.
    if "/" in settings.get("python", "") and "setup" not in settings:
        settings["python"] = os.path.abspath(expanded(settings["python"]))  # noqa: PTH100
    return Maker(arguments.out, settings, _sandbox(arguments), cpu_count())


def _follow(outcomes: AsyncIterator[Outcome], arguments: Namespace) -> int:
    """Print each outcome as it comes, and then the counts. Fails if anything asked for is missing."""
    wanted = getattr(arguments, "count", None)
    states, reasons = Counter[str](), Counter[str]()

    async def follow() -> None:
        async for each in outcomes:
            states[each.state] += 1
            reasons.update([each.reason] if each.reason else [])
            if not (wanted and each.reason) or each.detail:
                _line(each.state, each.name, ": ".join(filter(None, [each.reason, each.detail])))

    asyncio.run(follow())
    there = states["made"] + states["kept"]
    counts = f"{states['made']} made, {states['kept']} there already, {states['passed over']} passed over"
    say(f"{arguments.out}: {counts}")
    for reason, count in reasons.most_common():
        console.print(f"{count:>7}  {reason}")
    if there < (wanted or 1):
        console.print(
            f"Found only {there} of the {wanted} tasks asked for." if wanted else "Imported nothing."
        )
    return int(there < (wanted or max(states.total(), 1)))


def _line(state: str, name: str, words: str) -> None:
    say(f"{state:<6}  {name}  {textwrap.indent(words, ' ' * 8).strip()}".rstrip())
