"""Turns what a run printed into failures that are short, and the same for the same code."""

import posixpath
import re
from collections.abc import Iterable

from evo.core.candidate import decode
from evo.core.report import Failure, Line
from evo.evaluation.runners import untrusted
from evo.sandbox import Profile

MAX_MESSAGE = 1500
_MAX_FRAMES = 20
_MAX_SOURCE = 2**21
_MAX_RAW = 50_000
_VOLATILE = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"[\ud800-\udfff]", "\ufffd"),
        (r"(?<![\w.-])(/[\w.-]+){0,12}/evo-box(-\w+)?(/(tmp|home)\b)?", "<tmp>"),
        (r"(?<![\w.-])(/[\w.+@-]+){1,12}/lib(64)?/python3\.\d+(?=/)", "<python>"),
        (r"/pytest-of-[^/\s]+/pytest-\d+", ""),
        (r"/(tmp[a-z\d_]{8}|\.tmp\w{6}|channel-\w{8})(?![a-z\d_])", "/<name>"),
        # pytest cuts the middle out of long values, which leaves the ends of addresses behind.
        (r"(?i)\b0x[\da-f]{9,16}\b|(?<= at )0x[\da-f]+|(?<=\.\.\.)(0?x)?[\da-f]{1,16}(?=>)", "0x…"),
        (r"(?<=\bid=')(\d{9,}|\d+(?=\.\.\.))|(?<=\.\.\.)\d+(?='>)", "…"),
        (r"(?i)\b(pid[ =:]+|node:)\d+", r"\1…"),
        (r"(thread '[^'\n]*') \(\d+\)", r"\1"),
        (r"(/deps/\w+)-[\da-f]{16}", r"\1"),
        (r"( in | after |took |\t| \()\d+(\.\d+)? ?(m?s|seconds)\b( \(\d+:\d\d:\d\d\))?", r"\1…s"),
        (r"(duration_ms:? |Time: +|Duration +|Start at +)[\d.:]+", r"\1…"),
        (r"\d{4}-\d\d-\d\dT\d\d_\d\d_\d\d_\d+Z", "<time>"),
    )
]
_COLOUR = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
_PLACE = re.compile(r'(?<![\w./@<>-])([\w./@-]+\.\w+)(?::|", line )(\d{1,7})')


class Scrubber:
    """Knows the folders of one box."""

    def __init__(self, profile: Profile) -> None:
        self.root = profile.root.resolve()
        names = {profile.root: ".", profile.scratch: "<scratch>"}
        spellings = {str(form): name for path, name in names.items() for form in (path, path.resolve())}
        self._folders = sorted(spellings.items(), key=lambda item: -len(item[0]))
        # A mount point as short as /app may also be a part of other paths.
        mount = rf"(?:(?<=file://)|(?<![\w./>-])){re.escape(profile.root_inside)}(?![\w-])"
        self._mount = re.compile(mount) if profile.through else None

    def relative(self, text: str) -> str:
        """`text` with the paths of the workspace made relative."""
        if self._mount:
            text = self._mount.sub(lambda _: str(self.root), text)
        for folder, name in self._folders:
            if folder in text:
                inside = "" if name == "." else f"{name}/"
                text = text.replace(f"file://{folder}/", inside).replace(f"{folder}/", inside)
                text = text.replace(folder, name)
        return text

    def plain(self, text: str) -> str:
        """`text` with relative paths and no colours."""
        return self.relative(_COLOUR.sub("", text))

    def text(self, text: str) -> str:
        """`text` without temporary paths, addresses, process ids and durations, and without its middle."""
        text = self.plain(_shorten(text, _MAX_RAW))
        for pattern, replacement in _VOLATILE:
            text = pattern.sub(replacement, text)
        return _shorten(text.strip(), MAX_MESSAGE)

    def failure(self, message: str, frames: Iterable[Line] | None = None) -> Failure:
        """A failure whose `frames` are by default the lines of the repository that `message` names."""
        frames = self.places(message) if frames is None else frames
        return Failure(self.text(message), tuple(frames)[-_MAX_FRAMES:])

    def places(self, text: str) -> list[Line]:
        """The lines of the repository that `text` names, in its order."""
        found = _PLACE.findall(self.plain(_shorten(text, _MAX_RAW)))
        lines = dict.fromkeys(Line(posixpath.normpath(path), int(number)) for path, number in found)
        own = (line for line in lines if "node_modules/" not in line.path)
        return [line for line in own if untrusted.read(self.root, line.path, 1)]

    def quote(self, line: Line) -> str:
        """`path:number: source`."""
        source = decode(untrusted.read(self.root, line.path, _MAX_SOURCE)).split("\n")
        return f"{line.path}:{line.number}: {''.join(source[line.number - 1 : line.number]).strip()}"


def _shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit * 2 // 3]}\n[…]\n{text[5 - limit // 3 :]}"
