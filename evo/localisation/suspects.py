"""Coverage, tracebacks and the task's words, combined into one ranking."""

from collections.abc import Collection
from pathlib import PurePosixPath

from evo.core.candidate import Files
from evo.core.evaluation import Scored
from evo.core.report import Failure, Line, Suspect
from evo.edits import function_at, split_lines
from evo.localisation.constants import definitions, entries
from evo.localisation.spectrum import AT_IMPORT, Coverage, ochiai
from evo.localisation.words import by_words

MAX_SUSPECTS = 200
MAX_SEARCHED_CHARACTERS = 300_000
_PROSE_AND_DATA = {"", ".md", ".rst", ".txt", ".csv", ".json", ".lock", ".svg", ".html", ".ipynb", ".map"}


def suspects(
    scored: Scored, focus: str | None, coverage: Coverage, editable: Collection[str], goal: str
) -> tuple[Suspect, ...]:
    """The lines of the `editable` files most likely to make `focus` fail, the likeliest first."""
    files = scored.candidate
    failure = scored.evaluation.failures.get(focus or "", Failure(""))
    own = {test: frozenset(line for line in ran if line.path in editable) for test, ran in coverage.items()}
    covered = ochiai(own, focus, scored.evaluation.failing) if focus else {}
    at_import = own.get(AT_IMPORT, frozenset())
    # What the function that raised looks up is suspect, however many passing tests look it up too.
    raised = [line for frame in failure.frames[-1:] for line in _function(files, frame) if line in covered]
    users = covered | dict.fromkeys(raised, max(covered.values(), default=0.0))
    covered = definitions(files, at_import, users) | covered
    top = max(covered.values(), default=1.0)
    # Ochiai ranks well and spreads little: a line that every test runs still gets a third of the top score.
    weights = {line: 0.7 * (weight / top) ** 3 for line, weight in covered.items()}

    evidence = f"{focus or ''}\n{failure.message}\n{_test_text(files, failure)}"
    quoted = entries(files, {line.path for line in at_import}, evidence) if covered else []
    for line in quoted:
        weights[line] = max(weights.get(line, 0.0), 0.5 / len(quoted) ** 0.5)

    frames = [_existing(files, frame) for frame in reversed(failure.frames) if frame.path in editable]
    for depth, frame in enumerate(dict.fromkeys(frames)):
        weights[frame] = weights.get(frame, 0.5) + 0.2 / (1 + depth)

    # Coverage narrows the search by words. Without it (other languages, code still to be written) all counts.
    reached = {line.path for line in covered}
    searched = sorted(path for path in editable if path in reached or path in goal) if covered else []
    searched = searched or _sources(scored, editable)
    for line, weight in by_words(files, searched, f"{goal}\n{evidence}").items():
        weights[line] = (
            weights[line] * (1 + weight / 8) if line in weights else (0.02 if covered else 0.5) * weight
        )

    ranked: list[Line] = sorted(weights, key=lambda line: (-weights[line], line))[:MAX_SUSPECTS]
    return tuple(Suspect(line, min(max(round(weights[line], 4), 0.0001), 1.0)) for line in ranked)


def _existing(files: Files, line: Line) -> Line:
    """The nearest line that is there: an error at the end of a file names the one after the last."""
    return Line(line.path, max(1, min(line.number, len(split_lines(files[line.path])))))


def _function(files: Files, line: Line) -> list[Line]:
    """The lines of the outermost function that holds `line`."""
    function = function_at(line.path, files.get(line.path, ""), line.number)
    return [Line(line.path, number) for number in function.lines] if function else []


def _test_text(files: Files, failure: Failure) -> str:
    """The function of the outermost frame, which is the test. Its message often names only its variables."""
    test = _function(files, failure.frames[0]) if failure.frames else []
    return "".join(split_lines(files[test[0].path])[test[0].number - 1 : test[-1].number]) if test else ""


def _sources(scored: Scored, editable: Collection[str]) -> list[str]:
    """The editable files that hold code; or all that hold text, if none does."""
    files, paths = scored.candidate, sorted(editable)
    for choice in ([path for path in paths if PurePosixPath(path).suffix not in _PROSE_AND_DATA], paths):
        if text := [p for p in choice if len(files[p]) <= MAX_SEARCHED_CHARACTERS and "\0" not in files[p]]:
            return text
    return []
