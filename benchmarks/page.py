"""How quickly the web page shows a long run, and a long list of runs, in headless Chromium.

    python -m benchmarks.page --candidates 20000 --runs 5000

The journal is made up: each candidate has a prompt of 9,000 characters, an evaluation and a diff, and one in
ten takes a cell. The server has not seen it before. Times are from the start of the page's navigation.
"""

import argparse
import tempfile
import time
from contextlib import closing
from pathlib import Path
from random import Random

from playwright.sync_api import Page

from benchmarks.report import copy_runs
from evo.analysis.distilling import distil
from evo.archive import Placement
from evo.core.candidate import digest
from evo.core.evaluation import Evaluation
from evo.core.model import Message, Reply, Request, Usage
from evo.core.report import Failure
from evo.journal import FILE_NAME, Journal
from evo.journal.records import Call, Generation, Header, Proposed
from evo.serve.service.catalogue import id_of
from tests.serve.browser import chromium, ui

WINDOW, TESTS = 8, 400
_DIFF = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x = 1\n+x = 2\n"
_WHEN_THERE = """([selector, text]) => new Promise((resolve) => {
  const look = () => document.querySelector(selector)?.textContent.includes(text)
    ? resolve(performance.now()) : requestAnimationFrame(look);
  look();
})"""
_LONGEST_FRAME = """() => new Promise((resolve) => {
  let [last, longest, left] = [performance.now(), 0, 120];
  const frame = (now) => {
    [last, longest] = [now, Math.max(longest, now - last)];
    left-- ? requestAnimationFrame(frame) : resolve(longest / 1000);
  };
  requestAnimationFrame(frame);
})"""


def long_run(folder: Path, candidates: int) -> Path:
    """Write a run that has not ended."""
    folder.mkdir(parents=True)
    rng, elites, best = Random(0), [("start", 100)], 100
    call = Call(
        "model", Request((Message("user", "x = 1\n" * 1500),), 0), Reply(_DIFF, Usage(2250, 50, 0.001))
    )
    identity = {"cascade.tests._target_": "evo.evaluation.Tests"}
    with closing(Journal(folder)) as journal:
        journal.append("run", "", Header(1, "", "made up", "evolve", "no model", 0, identity, {}))
        for index in range(candidates):
            if index % WINDOW == 0:
                spent = index, 2300 * index, 0.001 * index
                point = Generation(index // WINDOW, *spent, best / TESTS, best, TESTS, None, {})
                journal.append(f"generation/{point.generation}", "", point)
            (parent, before), id_ = rng.choice(elites[-40:]), digest(index)
            passed = max(0, min(before + round(rng.gauss(-2, 2)), TESTS))
            failures = {f"test_{each}": Failure("assert 1 == 2\n" * 20) for each in range(5)}
            found = Evaluation(
                "tests", None, (), passed / TESTS, passed, TESTS, frozenset(failures), failures
            )
            made = "judged", None, id_, _DIFF, found.fitness, None, passed > before, 2300, 0.001
            proposed = Proposed(index, index // WINDOW + 1, "edit", (parent,), "fast", "model", *made)
            journal.append(f"propose/{index}", "", call)
            journal.append("screen", digest(id_), found)
            journal.append(f"propose/{index}", "", proposed)
            if passed > before:
                elites.append((id_, passed))
                best, size = max(best, passed), rng.randrange(30)
                cell = {"tests": (passed // 4, str(passed // 4)), "size": (size, str(size))}
                journal.append("archive", id_, Placement(id_, 0, cell, found.fitness, None))
    return folder


def _since_navigation(page: Page, selector: str, text: str = "") -> float:
    return page.evaluate(_WHEN_THERE, [selector, text]) / 1000


def time_a_run(page: Page, folder: Path, candidates: int) -> dict[str, float]:
    """Seconds until each part of a run's page is there."""
    with ui(folder) as address:
        page.goto(f"{address}#/run/{id_of(folder)}", wait_until="commit")
        seconds = {"first curves, map and lineage": _since_navigation(page, ".cell")}
        seconds["first paint"] = (
            page.evaluate("performance.getEntriesByType('paint').at(-1).startTime") / 1000
        )
        seconds["all of it"] = _since_navigation(page, "output", f"Generation {candidates // WINDOW:,}:")
        seconds["its figures"] = _since_navigation(page, ".tile")
        page.click("text=Play")
        seconds["the longest frame in playback"] = page.evaluate(_LONGEST_FRAME)
        for name, click, shown in (
            ("to the table of candidates", "a:text('Candidates')", "tbody tr"),
            ("to sort it", "th button:text('Result')", "th[aria-sort] button:text('Result')"),
            ("to open a candidate", "tbody tr", ".diff"),
        ):
            began = time.perf_counter()
            page.click(click)
            page.wait_for_selector(shown)
            seconds[name] = time.perf_counter() - began
    return seconds


def time_a_list(page: Page, root: Path) -> dict[str, float]:
    """Seconds until the list of runs is there, and their comparison."""
    with ui(root) as address:
        page.goto(address, wait_until="commit")
        seconds = {"the list": _since_navigation(page, "tbody tr")}
        page.goto("about:blank")
        page.goto(f"{address}#/compare", wait_until="commit")
        return seconds | {"their comparison": _since_navigation(page, "canvas")}


def main() -> None:
    """Print the times."""
    parser = argparse.ArgumentParser(description="Time the web page.")
    parser.add_argument("--candidates", type=int, default=20_000)
    parser.add_argument("--runs", type=int, default=5000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="evo-page-") as name, chromium() as browser:
        page, root = browser.new_page(), Path(name).resolve()
        page.set_content("<p>The browser has started.")
        folder = long_run(root / "long", options.candidates)
        size = (folder / FILE_NAME).stat().st_size
        times = {
            f"{options.candidates:,} candidates, {size / 1e6:.0f} MB": time_a_run(
                page, folder, options.candidates
            )
        }
        copy_runs([(long_run(root / "short", 24) / FILE_NAME).read_bytes()], root / "many", options.runs)
        for each in (root / "many").iterdir():
            distil(each, keep=True)  # As a run does when it ends.
        times[f"{options.runs:,} runs"] = time_a_list(page, root / "many")
    for title, seconds in times.items():
        print(title, *(f"  {each:6.2f} s  {name}" for name, each in seconds.items()), sep="\n")


if __name__ == "__main__":
    main()
