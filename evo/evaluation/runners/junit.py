"""JUnit XML, which most other test runners can write."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

from evo.evaluation.runners import untrusted
from evo.evaluation.runners.scrub import Scrubber
from evo.evaluation.runners.tally import Tally

MAX_FILE = 16 * 2**20
_MAX_DEPTH = 100
_NOT_SEARCHED = {".git", ".venv", "node_modules", "__pycache__"}


def next_tick(folder: Path) -> int:
    """A ctime that is later than any so far, on the file system of `folder`. Its clock may be coarse."""

    def now() -> int:
        os.utime(folder)
        return folder.stat().st_ctime_ns

    first = now()
    while (tick := now()) == first:
        time.sleep(0.001)
    return tick


def read(since: int, tally: Tally, scrubber: Scrubber) -> None:
    """Add the outcomes in the reports that were written since a `next_tick`."""
    for path in sorted(_written(scrubber.root, since)):
        data = untrusted.read(scrubber.root, path, MAX_FILE)
        if b"<testcase" not in data:
            continue
        try:
            cases = ElementTree.fromstring(data).iter("testcase")
        except (ElementTree.ParseError, ValueError, LookupError):
            limit = MAX_FILE // 2**20
            tally.add(
                "failed", path, scrubber.failure(f"{path} is not well-formed XML of at most {limit} MB.")
            )
            continue
        for case in cases:
            _read_case(case, tally, scrubber)


def _written(root: Path, since: int) -> Iterator[str]:
    for folder, folders, files in os.walk(root):
        folders[:] = set(folders) - _NOT_SEARCHED if folder.count(os.sep) < _MAX_DEPTH else ()
        for file in (Path(folder, name) for name in files if name.endswith(".xml")):
            with suppress(OSError):
                if file.lstat().st_ctime_ns >= since:
                    yield file.relative_to(root).as_posix()


def _read_case(case: ElementTree.Element, tally: Tally, scrubber: Scrubber) -> None:
    test = scrubber.relative("::".join(filter(None, (case.get("classname"), case.get("name")))))
    problems = [*case.findall("failure"), *case.findall("error")]
    with suppress(ValueError):
        seconds = float(case.get("time", 0))
        tally.slowest = max(tally.slowest, seconds if seconds < float("inf") else 0.0)
    if problems:
        summary, detail = problems[0].get("message", ""), problems[0].text or ""
        message = detail if summary in detail else f"{summary}\n{detail}"
        tally.add("failed", test, scrubber.failure(message.strip() or "The test failed."))
    else:
        tally.add("passed" if case.find("skipped") is None else "skipped", test)
