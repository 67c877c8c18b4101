"""node's own test runner, and the TypeScript compiler."""

import json
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from evo.core.report import Failure, Line
from evo.evaluation.runners.scrub import Scrubber
from evo.evaluation.toolchain import INSIDE

_USED = re.compile(r"\s--test(\s|$|\")")
_TEST_FILE = re.compile(r"(^|/)(test-[^/]*|[^/]*[._-](test|spec)|test)\.[cm]?[jt]s$")
_STACK_LINE = re.compile(r"^(\s+at .*|Node\.js v.*|node:internal.*)\n?", re.MULTILINE)
_TSC_ERROR = re.compile(
    r"^(?:(?P<path>\S.*?)[(:](?P<line>\d+)[,:]\d+(?:\):| -) )?(?P<text>error TS\d+: .*(?:\n  +\S.*)*)",
    re.MULTILINE,
)


def environment(script: str, env: Mapping[str, str], *, cold: bool = False) -> dict[str, str]:
    """What makes any `node --test` beneath `script` report to evo and, unless `cold`, tsc incremental."""
    own = env.get("NODE_OPTIONS", "")
    options = []
    if _USED.search(script):  # Older versions of node refuse to start with these options.
        reporter = (INSIDE / "evo_node/reporter.mjs").as_uri()
        options += ["--enable-source-maps", _require("guard.cjs")]
        options += [f"--test-reporter={reporter}", "--test-reporter-destination=stdout"]
        # node wants as many destinations as reporters, once there are two.
        if "--test-reporter" in script and "--test-reporter-destination" not in script:
            options.append("--test-reporter-destination=stderr")
    if re.search(r"\btsc\b", script) and env.get("EVO_TSC_CACHE") and not cold:
        options.append(_require("tsc.cjs"))
    return {"NODE_OPTIONS": " ".join([own, *options]).strip(), "EVO_NODE_OPTIONS": own} if options else {}


def _require(name: str) -> str:
    return "--require " + json.dumps(str(INSIDE / "evo_node" / name), ensure_ascii=False)


def command_for_missed(also: Sequence[str], reported: Iterable[str]) -> str | None:
    """A command for the test files among `also` that the task's own command left out."""
    ran = {PurePosixPath(test.partition("::")[0]) for test in reported}
    scripts = sorted(path for path in ran if path.suffix in (".js", ".mjs", ".cjs"))
    missed = []
    for path in (PurePosixPath(path) for path in also if _TEST_FILE.search(path)):
        if path.suffix.endswith("ts") and scripts and path not in ran:
            # The compiler has put it where it put the others.
            path = scripts[0].with_stem(path.stem)
        if not any(other.stem == path.stem for other in ran):
            missed.append(str(path))
    return shlex.join(["node", "--test", *missed]) if missed else None


def failure(stack: str, scrubber: Scrubber) -> Failure:
    """An error's text, with the repository's innermost line in place of the stack."""
    frames = scrubber.places(stack)[::-1]
    return scrubber.failure(
        "\n".join([*map(scrubber.quote, frames[-1:]), _STACK_LINE.sub("", stack)]), frames
    )


def compiler_errors(output: str, scrubber: Scrubber) -> list[Failure]:
    """One failure for each error that tsc printed."""
    errors = []
    for error in _TSC_ERROR.finditer(scrubber.plain(output)):
        frames = [Line(error["path"], int(error["line"]))] if error["path"] else []
        errors.append(scrubber.failure("\n".join([*map(scrubber.quote, frames), error["text"]]), frames))
    return errors
