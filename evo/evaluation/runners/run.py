"""One run of the test command, whatever runs beneath it."""

import re
import shlex
import signal
from collections.abc import Mapping, Sequence

from evo.core.report import COMMAND, Failure, Report
from evo.evaluation.runners import cargo, junit, node, records
from evo.evaluation.runners.channel import open_channel
from evo.evaluation.runners.scrub import MAX_MESSAGE, Scrubber
from evo.evaluation.runners.tally import Tally
from evo.evaluation.toolchain import Toolchain, plain_words, pytest_arguments
from evo.sandbox import Box, Finished

_PROGRESS = re.compile(r"^ +(Compiling|Finished|Blocking|Locking) .*\n", re.MULTILINE)


async def run_tests(
    box: Box,
    toolchain: Toolchain,
    *,
    timeout: float,
    test_timeout: float | None = None,
    cold: bool = False,
    trace: bool = False,
    also: Sequence[str] = (),
) -> Report:
    """Run the tests on the box's workspace, for at most `timeout` seconds.

    Under pytest, `test_timeout` fails a test that hangs and goes on to the next, `cold` asks for a fresh
    interpreter, and `trace` fills the report's coverage. `also` names files that were laid over the
    repository: the tests among them run even if the command does not name them.
    """
    scrubber, tally = Scrubber(box.profile), Tally()
    if shadows := toolchain.new_shadows(scrubber.root):
        message = (
            f"{shadows[0]} would be imported in place of a part of Python or pytest. Give it another name."
        )
        return Report(failed={COMMAND: Failure(message)})

    arguments = pytest_arguments(toolchain.test)
    order = {"once": arguments is not None, "test_timeout": test_timeout, "trace": trace, "also": list(also)}
    with open_channel(box.profile.scratch, root=str(scrubber.root), **order) as channel:
        plugins = filter(None, (box.profile.env.get("PYTEST_PLUGINS"), "evo_pytest.plugin"))
        env = {"EVO_CHANNEL": str(channel.folder), "PYTEST_PLUGINS": ",".join(plugins)}
        if arguments is None:
            env |= node.environment(f"{toolchain.test}\n{toolchain.scripts}", box.profile.env)
            before = junit.stamps(scrubber.root)
            finished = await _run_shell(box, _command(toolchain.test, also), timeout, env)
            reported = (record.get("id", "") for record in channel.records())
            if "NODE_OPTIONS" in env and (rest := node.command_for_missed(also, reported)):
                finished = await _run_rest(box, rest, finished, timeout, env)
        elif cold:
            argv = [str(toolchain.python), "-m", "pytest", *arguments]
            finished = await box.run(argv, timeout=timeout, env=env)
        else:
            finished = await box.run_module("pytest", arguments, timeout=timeout, env=env)
        ending = _ending(finished, scrubber)
        records.read(channel.records(), tally, scrubber, ending)

    if arguments is None:
        _read_output(finished, before, tally, scrubber)
    elif not tally:
        tally.add("failed", COMMAND, ending)
    if finished.status != 0 and not (tally.failed or tally.unbuilt):
        tally.add("failed", COMMAND, ending)
    if not tally:
        tally.add("passed", COMMAND)
    return tally.report(timed_out=finished.exceeded == "time")


def _command(test: str, also: Sequence[str]) -> str:
    words = plain_words(test)
    return shlex.join(cargo.arguments(words, also)) if words[:2] == ["cargo", "test"] else test


async def _run_shell(box: Box, command: str, timeout: float, env: Mapping[str, str]) -> Finished:
    # cargo names each test program on stderr and its tests on stdout, so the order between them matters.
    return await box.run(["sh", "-c", f"exec 2>&1\n{command}"], timeout=timeout, env=env)


async def _run_rest(
    box: Box, command: str, first: Finished, timeout: float, env: Mapping[str, str]
) -> Finished:
    """Run `command` in the time that `first` has left, and return the worse ending."""
    if first.exceeded:
        return first
    second = await _run_shell(box, command, timeout - first.seconds, env)
    return first if first.status else second


def _read_output(
    finished: Finished, before: Mapping[str, tuple[int, int]], tally: Tally, scrubber: Scrubber
) -> None:
    """Add what a command printed or wrote, apart from the records of evo's own reporters."""
    if not tally:
        junit.read(before, tally, scrubber)
    cargo.read(finished.output, tally, scrubber)
    if finished.status != 0 and not tally:
        for compiler in (cargo, node):
            for error in compiler.compiler_errors(finished.output, scrubber):
                tally.add("unbuilt", "", error)


def _ending(finished: Finished, scrubber: Scrubber) -> Failure:
    """How the command ended, for when no test accounts for it."""
    if finished.exceeded:  # How far the output had got is a matter of chance.
        return Failure(f"The test run was stopped at its limit of {finished.exceeded}.")
    if finished.status < 0:
        how = f"was killed by a signal ({signal.strsignal(-finished.status)})"
    else:
        how = f"ended {'' if finished.status else 'early, '}with status {finished.status}"
    lines = _PROGRESS.sub("", finished.output[-10 * MAX_MESSAGE :]).strip().splitlines()
    return scrubber.failure("\n".join([f"The test run {how}.", *lines[-25:]]))
