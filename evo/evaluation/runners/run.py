"""One run of the test command, whatever runs beneath it."""

import re
import signal
from collections.abc import Mapping, Sequence, Set

from evo.core.report import COMMAND, Failure, Report
from evo.evaluation.runners import cargo, junit, node, records
from evo.evaluation.runners.channel import Channel, open_channel
from evo.evaluation.runners.scrub import MAX_MESSAGE, Scrubber
from evo.evaluation.runners.tally import Tally
from evo.evaluation.toolchain import Toolchain, pytest_arguments
from evo.sandbox import Box, Finished

_PROGRESS = re.compile(r"^ +(Compiling|Finished|Blocking|Locking) .*\n", re.MULTILINE)


async def run_tests(
    box: Box,
    toolchain: Toolchain,
    *,
    timeout: float,
    test_timeout: float | None = None,
    stop_at_hang: bool = False,
    cold: bool = False,
    trace: bool = False,
    also: Sequence[str] = (),
    spare: Set[str] = frozenset(),
    resuming: Mapping[str, object] = {},
) -> Report:
    """Run the tests on the box's workspace, for at most `timeout` seconds.

    Under pytest, `test_timeout` fails a test that hangs and, unless `stop_at_hang`, goes on to the next;
    `cold` asks for a fresh interpreter, and `trace` fills the report's coverage. `also` names files that
    were laid over the repository: the tests among them run even if the command does not name them.
    `resuming` is the order for a fork of the pytest that `pause_tests` left in the box. If that fork declines
    or crashes, only the command fails.
    """
    scrubber, tally = Scrubber(box.profile), Tally()
    if shadows := toolchain.new_shadows(scrubber.root):
        message = f"{shadows[0]} would be imported in place of a part of Python or pytest. Rename it."
        return Report(failed={COMMAND: Failure(message)})

    arguments = pytest_arguments(toolchain.test)
    plain = arguments is not None
    order = {"test_timeout": test_timeout, "stop_at_hang": stop_at_hang, "trace": trace, "also": list(also)}
    order["spare"] = sorted(spare)
    with open_channel(
        box.profile.scratch, root=box.profile.root_inside, once=plain, **order, **resuming
    ) as channel:
        env = _environment(box, channel)
        began = None if plain or cargo.is_plain(toolchain.test) else junit.next_tick(channel.folder)
        if arguments is None:
            finished = await _run_command(box, toolchain, channel, also, timeout, env, cold=cold)
        elif resuming:
            finished = await box.resume(timeout=timeout, env={"EVO_CHANNEL": env["EVO_CHANNEL"]})
        elif cold:
            argv = [str(toolchain.python), "-m", "pytest", *arguments]
            finished = await box.run(argv, timeout=timeout, env=env)
        else:
            finished = await box.run_module("pytest", arguments, timeout=timeout, env=env)
        ending = _ending(finished, scrubber)
        if resuming and finished.status and not finished.exceeded:
            return Report(failed={COMMAND: ending})
        try:
            records.read(channel.records(), tally, scrubber, ending)
            if not plain:
                _read_output(finished, began, tally, scrubber)
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            # The code under test has a hand in all of this, and must not be able to end the search.
            return Report(failed={COMMAND: Failure("The test run's report cannot be read.")})

    _judge_command(finished, ending, tally, must_report=plain)
    return tally.report(timed_out=finished.exceeded == "time")


async def pause_tests(box: Box, toolchain: Toolchain, *, timeout: float, **order: object) -> None:
    """If the command is plain pytest, have it collect the tests and pause. `box.paused` tells if it did."""
    if (arguments := pytest_arguments(toolchain.test)) is not None:
        with open_channel(box.profile.scratch, root=box.profile.root_inside, once=True, **order) as channel:
            await box.pause("pytest", arguments, timeout=timeout, env=_environment(box, channel))


def _environment(box: Box, channel: Channel) -> dict[str, str]:
    plugins = filter(None, (box.profile.env.get("PYTEST_PLUGINS"), "evo_pytest.plugin"))
    return {"EVO_CHANNEL": str(channel.folder), "PYTEST_PLUGINS": ",".join(plugins)}


async def _run_command(
    box: Box,
    toolchain: Toolchain,
    channel: Channel,
    also: Sequence[str],
    timeout: float,
    env: dict[str, str],
    *,
    cold: bool,
) -> Finished:
    """Run a command that is not plain pytest, and then those of node's hidden tests that it left out."""
    script = f"{toolchain.test}\n{toolchain.scripts}"
    command = cargo.command(toolchain.test, also) if cargo.is_plain(toolchain.test) else toolchain.test
    for_node = node.environment(script, box.profile.env, cold=cold)

    async def shell(line: str, seconds: float) -> Finished:
        # cargo names each test program on stderr and its tests on stdout, so the order between them matters.
        return await box.run(["sh", "-c", f"exec 2>&1\n{line}"], timeout=seconds, env=env | for_node)

    first = await shell(cargo.forgetting(script, box.profile.scratch) + command, timeout)
    reported = [record["id"] for record in channel.records() if "id" in record] if for_node and also else []
    rest = node.command_for_missed(also, reported)
    if not (reported and rest) or first.exceeded:
        return first
    second = await shell(rest, timeout - first.seconds)
    return first if first.status else second


def _read_output(finished: Finished, began: int | None, tally: Tally, scrubber: Scrubber) -> None:
    """Add what a command printed or wrote, apart from the records of evo's own reporters."""
    if began and not tally:
        junit.read(began, tally, scrubber)
    cargo.read(finished.output, tally, scrubber)
    if finished.status != 0 and not tally:
        for compiler in (cargo, node):
            for error in compiler.compiler_errors(finished.output, scrubber):
                tally.add("unbuilt", "", error)


def _judge_command(finished: Finished, ending: Failure, tally: Tally, *, must_report: bool) -> None:
    """Let the command stand for what no test accounts for."""
    if not (tally.failed or tally.unbuilt):
        if finished.status != 0 or (must_report and not tally):
            tally.add("failed", COMMAND, ending)
        elif not tally:
            tally.add("passed", COMMAND)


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
