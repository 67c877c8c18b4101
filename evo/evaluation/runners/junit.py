"""JUnit XML, which most other test runners can write."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

from evo.evaluation.runners import untrusted
from evo.evaluation.runners.scrub import Scrubber
from evo.evaluation.runners.tally import Tally

MAX_FILE = 16 * 2**20
_MAX_DEPTH = 100
_NOT_SEARCHED = {".git", ".venv", "node_modules", "__pycache__"}


def stamps(root: Path) -> dict[str, tuple[int, int]]:
    """For each XML file in the workspace, a value that changes when the file is written."""
    found = {}
    for folder, folders, files in os.walk(root):
        folders[:] = set(folders) - _NOT_SEARCHED if folder.count(os.sep) < _MAX_DEPTH else ()
        for file in (Path(folder, name) for name in files if name.endswith(".xml")):
            with suppress(OSError):
                status = file.lstat()
                found[file.relative_to(root).as_posix()] = (status.st_ino, status.st_ctime_ns)
    return found


def read(before: Mapping[str, tuple[int, int]], tally: Tally, scrubber: Scrubber) -> None:
    """Add the outcomes in the reports that were written since `before` was taken."""
    for path, stamp in sorted(stamps(scrubber.root).items()):
        if stamp == before.get(path):
            continue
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
