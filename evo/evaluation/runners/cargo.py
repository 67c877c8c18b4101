"""cargo test, and the Rust compiler."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from evo.core.report import Failure
from evo.evaluation.runners.scrub import Scrubber
from evo.evaluation.runners.tally import Tally
from evo.evaluation.toolchain import plain_words

_HIDING = {"-q", "--quiet", "--nocapture", "--no-capture", "--no-fail-fast"}
_SELECTING = {"--test", "--lib", "--bin", "--bins"}
_TARGET = re.compile(
    r"^ +(?:Running (?:unittests )?(?P<path>\S+) \(.*/(?P<crate>\w+)-\w+\)|Doc-tests (?P<doc>\S+))$", re.M
)
_ANNOUNCED = re.compile(r"^running (\d+) tests?$", re.M)
_RESULT = re.compile(
    r"^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)\b", re.M
)
_SUMMARY = re.compile(r"^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored", re.M)
_CAPTURED = re.compile(r"^---- (.+) stdout ----\n((?:(?!---- |failures:$).*\n)*)", re.M)
_DOC_NAME = re.compile(r"(.+?) - (.*?) ?\(line (\d+)\)")
_ERROR = re.compile(r"^error(?:\[E\d+\])?: (?!could not compile|aborting).*\n +--> .*(?:\n.+)*", re.M)
_BACKTRACE_HINT = re.compile(r"^note: run with `RUST_BACKTRACE.*", re.M)
_HASHED = "*-" + "[0-9a-f]" * 16


def forgetting(script: str, scratch: Path) -> str:
    """A shell line that deletes what cargo keeps of an earlier candidate, where tests could find it.

    That is the tests' temporary folder, and the programs under their plain names, which outlast a failed
    build and their own source. Cargo links those again at no cost.
    """
    programs = f"-maxdepth 3 -type f -perm -100 ! -path './*/deps/*' ! -name '{_HASHED}'"
    deleting = f"find . -mindepth 2 {programs} -delete; find tmp -mindepth 1 -delete"
    target = shlex.quote(str(scratch / "cargo"))
    return f"(cd {target} && {{ {deleting}; }}) 2>/dev/null; " if re.search(r"\bcargo\b", script) else ""


def is_plain(test: str) -> bool:
    """Whether the test command is `cargo test` and nothing more."""
    return plain_words(test)[:2] == ["cargo", "test"]


def command(test: str, also: Sequence[str]) -> str:
    """A plain `cargo test`, changed so that every test reports by name."""
    options = [word for word in plain_words(test)[2:] if word not in _HIDING]
    targets = []
    if _SELECTING.intersection(word.partition("=")[0] for word in options):
        hidden = (re.search(r"(?:^|/)tests/([^/]+)\.rs$", path) for path in also)
        targets = [f"--test={found[1]}" for found in hidden if found]
    return shlex.join(["cargo", "test", "--no-fail-fast", *targets, *options])


def read(output: str, tally: Tally, scrubber: Scrubber) -> None:
    """Add the outcomes of each test program that cargo ran."""
    targets = list(_TARGET.finditer(output))
    uses = Counter(target["path"] for target in targets)
    for target, following in zip(targets, [*targets[1:], None], strict=False):
        # The crates of a workspace all have a src/lib.rs.
        path = target["path"] and (f"{target['crate']}/" if uses[target["path"]] > 1 else "") + target["path"]
        _read_target(output[target.end() : following and following.start()], path, tally, scrubber)


def compiler_errors(output: str, scrubber: Scrubber) -> list[Failure]:
    """One failure for each error that rustc printed, in the order of the source."""
    # An error names the faulty line first and related ones later, where frames have it last.
    errors = {scrubber.failure(text, scrubber.places(text)[::-1]) for text in _ERROR.findall(output)}
    return sorted(errors, key=lambda error: (error.frames[-1:], error.message))


def _read_target(text: str, path: str | None, tally: Tally, scrubber: Scrubber) -> None:
    results = _RESULT.findall(text)
    ids = _ids([name for name, _ in results], path)
    if not _adds_up(text, results):
        lines = [line for line in text.splitlines() if not _RESULT.match(line)]
        broken = scrubber.failure("The test program ended early, or misreported.\n" + "\n".join(lines[-20:]))
        # Which tests finished first is a matter of chance, so none of them counts.
        tally.add("failed", path or "doc-tests", broken)
        return
    captured = dict(_CAPTURED.findall(text))
    for name, outcome in results:
        if outcome == "FAILED":
            message = _BACKTRACE_HINT.sub("", captured.get(name, "The test failed.")).strip()
            frames = scrubber.places(message)
            quoted = "\n".join([*map(scrubber.quote, frames[-1:]), message])
            tally.add("failed", ids[name], scrubber.failure(quoted, frames))
        else:
            tally.add("passed" if outcome == "ok" else "skipped", ids[name])


def _adds_up(text: str, results: Sequence[tuple[str, str]]) -> bool:
    """Whether the lines of single tests agree with the counts before and after them."""
    announced, summaries = _ANNOUNCED.findall(text), _SUMMARY.findall(text)
    counts = Counter(outcome for _, outcome in dict(results).items())
    summed = [sum(int(summary[column]) for summary in summaries) for column in range(3)]
    return (
        len(announced) == len(summaries)
        and sum(map(int, announced)) == len(results) == counts.total()
        and summed == [counts["ok"], counts["FAILED"], counts["ignored"]]
    )


def _ids(names: Sequence[str], path: str | None) -> dict[str, str]:
    """An id for each name. A doc-test is numbered within its item, since an edit would move its line."""
    ids = {name: f"{path}::{name}" for name in names}
    examples = [found for name in names if not path and (found := _DOC_NAME.fullmatch(name))]
    seen: Counter[str] = Counter()
    for example in sorted(examples, key=lambda found: int(found[3])):
        item = f"{example[1]}::{example[2] or 'crate'}"
        seen[item] += 1
        ids[example[0]] = f"{item} (doc {seen[item]})"
    return ids
