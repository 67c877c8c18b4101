"""The rows of the table, and how each is measured."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import fmean, median

from benchmarks.peers import processes, work
from benchmarks.peers.tools import EVO, Tool
from benchmarks.peers.trial import Setting, Trial

WARM_UP = 3
"""So many windows of calls come before a rate's clock starts."""
SEEDS, CAP = 7, 400


@dataclass(frozen=True)
class Figure:
    """One line of the table."""

    title: str
    form: str
    more_is_better: bool = True


@dataclass(frozen=True)
class Row:
    """`measure` gives a tool's value for each of `figures`. Its second argument scales the work."""

    measure: Callable[[Tool, float], tuple[float, ...]]
    figures: tuple[Figure, ...]
    peers: bool = True


def one_file(tool: Tool, scale: float) -> tuple[float, ...]:
    """The rate where tests cost almost nothing."""
    calculator = work.calculator()
    trial = Trial(tool, calculator, work.stamping(calculator, "calculate"), _windows(40 * scale))
    return (_rate(trial, passing=5 / 8),)


def package(tool: Tool, scale: float) -> tuple[float, ...]:
    """The rate with edits in the faulty function, and what the prompts hold."""
    semver = work.semver()
    trial = Trial(tool, semver, work.stamping(semver, "match"), _windows(24 * scale))
    rate = _rate(trial, passing=327 / 328)
    holding = [semver.faults[0].wrong in tool.shown(prompt, semver) for prompt in trial.prompts]
    return rate, trial.ended - trial.started, median(map(len, trial.prompts)), fmean(holding)


def spread(tool: Tool, scale: float) -> tuple[float, ...]:
    """The rate with edits in each function in turn, some of which nearly every test runs."""
    semver = work.semver()
    return (_rate(Trial(tool, semver, work.stamping(semver), _windows(12 * scale)), passing=327 / 328),)


def calls(tool: Tool, scale: float) -> tuple[float, ...]:
    """The median calls until five bugs are mended: with evo at its default window, and one at a time.

    A peer always makes one call at a time, which wastes the fewest.
    """
    seeds = range(math.ceil(SEEDS * scale))
    single = median(_calls_to_mend(tool, seed, window=1) for seed in seeds)
    return median(
        _calls_to_mend(tool, seed, window=None) for seed in seeds
    ) if tool is EVO else single, single


def latency(tool: Tool, scale: float, window: int = 32, windows: int = 8) -> tuple[float, ...]:
    """The rate and the peak memory with a slow model. A peer needs a worker for each call in flight."""
    calculator, tested = work.calculator(), tool is EVO
    workers = 2 if tested else window
    setting = replace(_windows(windows * scale, window), workers=workers, latency=1, tested=tested)
    trial, memory = Trial(tool, calculator, work.stamping(calculator, "calculate"), setting), list[float]()
    rate = _rate(trial, 5 / 8 if tested else 0.5, lambda: memory.append(processes.megabytes()))
    return rate, max(memory)


def wide(tool: Tool, scale: float) -> tuple[float, ...]:
    """`latency`, with a very wide window."""
    return latency(tool, scale, window=256, windows=4)


def start_up(tool: Tool, scale: float) -> tuple[float, ...]:
    """The median time from the command's start to its first call."""
    return (median(_seconds_to_call(tool) for _ in range(math.ceil(3 * scale))),)


ROWS = {
    "one-file": Row(one_file, (Figure("candidates/s, one file with 8 tests", ".1f"),)),
    "package": Row(
        package,
        (
            Figure("candidates/s, semver, edits in the faulty function", ".1f"),
            Figure("seconds for the whole command there, start to exit", ".1f", more_is_better=False),
            Figure("median prompt there (characters)", ",.0f", more_is_better=False),
            Figure("prompts that hold the faulty line", ".0%"),
        ),
    ),
    "spread": Row(spread, (Figure("candidates/s, semver, edits in all functions", ".1f"),)),
    "calls": Row(
        calls,
        (
            Figure("median calls to mend five bugs (simulated model)", "g", more_is_better=False),
            Figure("the same with evo, like the peers, one call at a time", "g", more_is_better=False),
        ),
    ),
    "latency": Row(
        latency,
        (
            Figure("candidates/s at 1 s latency, 32 in flight (peers: no tests)", ".1f"),
            Figure("peak memory there (PSS, MB)", ".0f", more_is_better=False),
        ),
    ),
    "wide": Row(
        wide,
        (
            Figure("candidates/s at 1 s latency, 256 in flight", ".1f"),
            Figure("peak memory there (PSS, MB)", ".0f", more_is_better=False),
        ),
        peers=False,
    ),
    "start-up": Row(start_up, (Figure("seconds to the first request", ".2f", more_is_better=False),)),
}


def _windows(timed: float, window: int = 8) -> Setting:
    """The warm-up, the `timed` windows, and one more that keeps the tool busy until the clock stops."""
    return Setting(calls=window * (WARM_UP + math.ceil(timed) + 1), window=window)


def _rate(trial: Trial, passing: float, each_second: Callable[[], None] = lambda: None) -> float:
    """Calls a second, from the first call after the warm-up to the first call of the last window.

    Every tool has a bounded number of candidates under way, so it makes one call for each that it finishes.
    """
    with trial.running():
        for _ in trial.watch(every=1):
            each_second()
        _check(trial, passing)
    window = trial.setting.window or 1
    timed = trial.arrivals[WARM_UP * window : trial.setting.calls - window + 1]
    return (len(timed) - 1) / (timed[-1] - timed[0])


def _check(trial: Trial, passing: float) -> None:
    """Each reply must have become one candidate, which passed the share of the tests that the start does."""
    verdicts, made = trial.verdicts(), len(trial.prompts)
    if made != trial.setting.calls:
        raise trial.failure(f"made {made} calls in place of {trial.setting.calls}")
    evaluations = Counter(verdict.stamp for verdict in verdicts)
    if odd := [call for call in range(1, made + 1) if evaluations[call] != 1]:
        raise trial.failure(f"did not evaluate each reply once: see calls {odd}")
    if wrong := {verdict.score for verdict in verdicts if not math.isclose(verdict.score, passing)}:
        raise trial.failure(f"scored {sorted(wrong)} in place of {passing}")


def _calls_to_mend(tool: Tool, seed: int, window: int | None) -> float:
    """A peer's calls count up to its first solution; evo's until it ends by itself. Infinite past the cap."""
    peer = tool is not EVO
    setting = Setting(CAP, workers=window or 2, window=window, seed=seed, memoised=peer)
    with Trial(tool, work.five_bugs(), work.simulated(seed), setting).running() as trial:
        for _ in trial.watch(every=0.2):
            if peer and any(verdict.score == 1 for verdict in trial.verdicts()):
                break
        solved = [verdict.time for verdict in trial.verdicts() if verdict.score == 1]
        if not solved and min(len(trial.prompts), len(trial.verdicts())) < CAP / 2:
            raise trial.failure("gave up early, or could not use the replies")
    return sum(arrival < solved[0] for arrival in trial.arrivals) if solved else math.inf


def _seconds_to_call(tool: Tool) -> float:
    calculator = work.calculator()
    with Trial(tool, calculator, work.stamping(calculator), _windows(0)).running() as trial:
        for _ in trial.watch(every=0.05):
            if trial.arrivals:
                break
        if not trial.arrivals:
            raise trial.failure("made no call")
    return trial.arrivals[0] - trial.started
