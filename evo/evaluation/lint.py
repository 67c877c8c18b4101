"""Asks a linter about a workspace: ruff by default, or the task's own command."""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from evo.core.candidate import decode
from evo.core.errors import InputError
from evo.core.report import Finding, Line
from evo.evaluation.runners import untrusted
from evo.evaluation.runners.scrub import Scrubber
from evo.evaluation.toolchain import Toolchain
from evo.sandbox import Box, Finished

NOWHERE = Line("", 0)
"""The line of a finding that names no file."""

_RUFF = ("ruff", "check", "--no-fix", "--no-fix-only", "--no-cache", "--output-format=json")
_FATAL = {None, "invalid-syntax", "E999", "F821"}
_LINE_NUMBER = re.compile(r"\b(lines?) \d+")
_PARTICULARS = re.compile(r"`[^`]*`|'[^']*'|\"[^\"]*\"|\b\d+\b")
_LAYOUTS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        # ruff and clippy
        r"^(?!note:|help:)(?P<message>\S.*)\n +--> (?P<path>.+?):(?P<line>\d+):\d+$",
        # tsc
        r"^(?P<path>[^\s(][^(\n]*)\((?P<line>\d+),\d+\): (?P<message>.+)$",
        # pyright
        r"^  (?P<path>[^\s:][^:\n]*):(?P<line>\d+):\d+ - (?P<message>error: .+)$",
        # flake8, mypy, pylint, go vet, gcc and most others
        r"^(?P<path>[^\s:][^:\n]*):(?P<line>\d+)(?::\d+)?(?::| -) (?!note:)(?P<message>.+)$",
    )
]
_ESLINT = re.compile(r" +(\d+):\d+ +((?:error|warning) .+)")


async def lint(
    box: Box, toolchain: Toolchain, paths: Sequence[str], *, timeout: float
) -> tuple[Finding, ...]:
    """The findings on the box's workspace, of which `paths` are the changed files.

    Messages hold no line numbers, so that a finding that has only moved is seen to be the same.
    Raises `InputError` if the linter cannot run at all.
    """
    scrubber = Scrubber(box.profile)
    if toolchain.lint:
        findings = await own_command(box, "lint", toolchain.lint, timeout=timeout)
    else:
        findings = await _ruff(box.on_host, paths, scrubber, timeout)
    return tuple(sorted(findings, key=lambda finding: (finding.line, finding.message)))


def added(before: Sequence[Finding], after: Sequence[Finding]) -> tuple[Finding, ...]:
    """The findings that are new. One that has moved, or whose names or numbers have changed, is not."""
    for key in (_as_worded, _in_outline):
        before, after = _unmatched(before, after, key), _unmatched(after, before, key)
    return tuple(after)


def _as_worded(finding: Finding) -> str:
    return f"{finding.line.path}: {finding.message}"


def _in_outline(finding: Finding) -> str:
    return _PARTICULARS.sub("…", finding.message)


def _unmatched(
    findings: Sequence[Finding], others: Sequence[Finding], key: Callable[[Finding], str]
) -> list[Finding]:
    spare, unmatched = Counter(map(key, others)), []
    for finding in findings:
        spare[key(finding)] -= 1
        if spare[key(finding)] < 0:
            unmatched.append(finding)
    return unmatched


async def _ruff(box: Box, paths: Sequence[str], scrubber: Scrubber, timeout: float) -> list[Finding]:
    files = [
        path for path in paths if path.endswith((".py", ".pyi")) and untrusted.read(scrubber.root, path, 1)
    ]
    if not files:
        return []
    # The newest grammar, since which one the task's interpreter accepts is for the tests to show.
    settings = [["--isolated", "--select=F", "--target-version=py314"]]
    if _configures_ruff(scrubber.root, files):
        settings.insert(0, [])  # If it was written for another version of ruff, the default follows.
    for options in settings:
        finished = await box.run([*_RUFF, *options, "--", *files], timeout=timeout)
        if finished.exceeded:
            return [Finding(NOWHERE, f"ruff was stopped at its limit of {finished.exceeded}.")]
        if finished.status in (0, 1) and finished.stdout.startswith("["):
            return [
                Finding(
                    Line(scrubber.relative(each["filename"]), each["location"]["row"]),
                    _message(f"{each['code'] or 'invalid-syntax'} {each['message']}", scrubber),
                    fatal=each["code"] in _FATAL,
                )
                for each in json.loads(finished.stdout)
            ]
    raise _cannot_run("lint", "ruff check", finished, scrubber)


def _configures_ruff(root: Path, files: Sequence[str]) -> bool:
    for folder in {folder for file in files for folder in Path(file).parents}:
        if any(untrusted.read(root, str(folder / name), 1) for name in ("ruff.toml", ".ruff.toml")):
            return True
        project = decode(untrusted.read(root, str(folder / "pyproject.toml"), 2**20))
        if re.search(r"^\[tool\.ruff\b", project, re.MULTILINE):
            return True
    return False


async def own_command(
    box: Box, key: str, command: str, *, timeout: float, env: Mapping[str, str] = {}
) -> list[Finding]:
    """What the `command` of the task's `key` finds. Raises `InputError` if it cannot run at all."""
    scrubber = Scrubber(box.profile)
    finished = await box.run(["sh", "-c", command], timeout=timeout, env={"RUFF_NO_CACHE": "true", **env})
    if finished.exceeded:
        return [Finding(NOWHERE, f"The {key} command was stopped at its limit of {finished.exceeded}.", True)]
    findings = [
        Finding(line, _message(message, scrubber), fatal=True)
        for line, message in _parse(scrubber.plain(finished.output))
        if untrusted.read(scrubber.root, line.path, 1)
    ]
    if findings or finished.status == 0:
        return findings
    if finished.status in (126, 127) or re.search(r"^\S*python[\d.]*: No module named", finished.output):
        raise _cannot_run(key, command, finished, scrubber)
    return [Finding(NOWHERE, _message(f"The {key} command failed.\n{finished.output}", scrubber), fatal=True)]


def _parse(output: str) -> Iterator[tuple[Line, str]]:
    for layout in _LAYOUTS:
        for found in layout.finditer(output):
            yield Line(posixpath.normpath(found["path"]), int(found["line"][:9])), found["message"]
    heading = ""
    for text in output.splitlines():  # eslint names a file once, above its findings.
        if row := _ESLINT.fullmatch(text):
            yield Line(heading, int(row[1][:9])), " ".join(row[2].split())
        elif text[:1].strip():
            heading = text


def _message(text: str, scrubber: Scrubber) -> str:
    return _LINE_NUMBER.sub(r"\1 …", scrubber.text(text))


def _cannot_run(key: str, command: str, finished: Finished, scrubber: Scrubber) -> InputError:
    return InputError(
        f"The {key} command `{command}` cannot run: {scrubber.text(finished.output)}\n"
        f"Install what it needs, or change `{key}` in task.yaml."
    )
