"""SWE-bench's instances: its lines of JSON, and the names that it gives to tests and images."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, Json, ValidationError

from evo.core.errors import InputError

MAX_LINE_BYTES = 50_000_000

_Tests = Json[list[str]] | list[str]


class Instance(BaseModel, frozen=True, coerce_numbers_to_str=True):
    """The fields that evo reads. Those that reach a path or a command line can hold nothing but a name."""

    instance_id: Annotated[str, Field(pattern=r"^\w[\w.-]*$", max_length=200)]
    repo: Annotated[str, Field(pattern=r"^\w[\w.-]*/\w[\w.-]*$")]
    base_commit: Annotated[str, Field(pattern=r"^[0-9a-fA-F]{7,64}$")]
    version: Annotated[str, Field(pattern=r"^(\w[\w.+-]*)?$")] | None = None
    problem_statement: str
    patch: str
    test_patch: str
    FAIL_TO_PASS: _Tests
    PASS_TO_PASS: _Tests

    def fill(self, text: str) -> str:
        """`text` with `{instance_id}`, `{name}`, `{version}` and `{image}` filled in."""
        image = f"swebench/sweb.eval.x86_64.{self.instance_id.replace('__', '_1776_')}:latest".lower()
        values = {"instance_id": self.instance_id, "name": self.repo.partition("/")[2], "image": image}
        values["version"] = self.version or ""
        return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), text)


def read_instances(file: Path) -> Iterator[tuple[int, Instance | str]]:
    """For each line's number, its instance, or what is wrong with it."""
    try:
        with file.open("rb") as lines:
            for number, line in enumerate(iter(lambda: lines.readline(MAX_LINE_BYTES), b""), start=1):
                if len(line) == MAX_LINE_BYTES:
                    raise InputError(
                        f"Line {number} of {file} is over the limit of {MAX_LINE_BYTES // 10**6} MB."
                    )
                line = line.removeprefix(BOM_UTF8).strip()
                if number == 1 and (line.startswith(b"[") or line == b"{" or b"\0" in line):
                    raise InputError(
                        f"{file} is not JSON Lines. Save it as UTF-8, with one instance on each line."
                    )
                if line:
                    yield number, _parse(line)
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None


def _parse(line: bytes) -> Instance | str:
    try:
        return Instance.model_validate_json(line)
    except ValidationError as error:
        problem = error.errors()[0]
        return ": ".join([*map(str, problem["loc"][:1]), problem["msg"]])


def missing(listed: Iterable[str], tests: Iterable[str]) -> list[str]:
    """The ids among `listed`, as SWE-bench writes them, that name none of `tests`."""
    names = {name for test in tests for name in _names(test)}
    return [each for each in listed if names.isdisjoint([each, _as_in_junit(each)])]


def _names(test: str) -> Iterator[str]:
    """SWE-bench takes its ids from the logs of each project's own runner."""
    yield test
    yield test.partition(" ")[0]  # It cuts a parametrised id at the first space.
    path, *owners = test.partition("[")[0].split("::")
    if owners:
        function = owners.pop()
        yield function  # SymPy.
        owner = ".".join([module(path), *owners])
        yield from (
            f"{function} ({owner})",
            f"{function} ({owner}.{function})",
        )  # Django, by Python's version.


def _as_in_junit(test: str) -> str:
    """A pytest id, as an old pytest has to report it."""
    name, bracket, case = test.partition("[")
    owner, _, function = name.rpartition("::")
    return f"{re.sub('/|::', '.', owner.replace('.py', ''))}::{function}{bracket}{case}"


def module(path: str) -> str:
    """The name under which Django's runner knows a file or a folder of tests."""
    return path.removeprefix("tests/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")
