"""Reads, shifts and writes subtitles in the SubRip (.srt) format. Times are in milliseconds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cue:
    start: int
    end: int
    text: str


def read_time(stamp: str) -> int:
    hours, minutes, seconds, millis = map(int, stamp.replace(",", ":").split(":"))
    return ((hours * 60 + minutes) * 60 + seconds) * 1000 + millis


def write_time(millis: int) -> str:
    seconds, millis = divmod(millis, 1000)
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours:02}:{minutes:02}:{seconds:02},{millis:03}"


def read(srt: str) -> list[Cue]:
    cues = []
    for block in filter(None, srt.strip().split("\n\n")):
        _, times, text = block.split("\n", 2)
        start, end = times.split(" --> ")
        cues.append(Cue(read_time(start), read_time(end), text))
    return cues


def write(cues: list[Cue]) -> str:
    """The cues, numbered from 1."""
    return "\n".join(
        f"{number}\n{write_time(cue.start)} --> {write_time(cue.end)}\n{cue.text}\n"
        for number, cue in enumerate(cues, 1)
    )


def shift(cues: list[Cue], by: int) -> list[Cue]:
    """Move the cues later, or earlier if `by` is negative. Whatever falls before the film is cut off."""
    moved = []
    for cue in cues:
        start, end = cue.start + by, cue.end + by
        if start > 0:
            moved.append(Cue(max(start, 0), end, cue.text))
    return moved
