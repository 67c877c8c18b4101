"""The tasks: faults that a model wrote into short functions of released packages.

The set was fixed before SmolLM2 had seen any of it. Do not tune on it, and do not drop a task.
"""

import ast
import shutil
from dataclasses import dataclass
from pathlib import Path

import yaml

from benchmarks.released import Fault, source, with_faults

HELD_BACK = 3
"""Of so many test functions in a file, the last is hidden."""


@dataclass(frozen=True)
class Package:
    """A release, and the folder of its tests."""

    release: str
    tests: str = "tests"


@dataclass(frozen=True)
class Bug:
    """One task. Its `goal` tells the symptoms, as a user of the package would."""

    name: str
    package: Package
    goal: str
    faults: tuple[Fault, ...]
    shown: tuple[str, ...] = ()
    """Tests that are never held back, because no other shows one of the faults."""

    def write(self, folder: Path) -> Path:
        """Make `folder` the task's folder, afresh."""
        shutil.rmtree(folder, ignore_errors=True)
        repo = with_faults(source(self.package.release), self.faults, folder / "repo")
        for file in (repo / self.package.tests).glob("test_*.py"):
            whole = file.read_text()
            if (visible := _thinned(whole, self.shown)) != whole:
                hidden = folder / "hidden" / file.relative_to(repo)
                hidden.parent.mkdir(parents=True, exist_ok=True)
                hidden.write_text(whole)
                file.write_text(visible)
        (folder / "TASK.md").write_text(self.goal)
        settings = {"test": f"pytest {self.package.tests}", "env": {"PYTHONPATH": "src"}}
        (folder / "task.yaml").write_text(yaml.safe_dump(settings))
        return folder


def _thinned(text: str, shown: tuple[str, ...]) -> str:
    """A test file without the tests that are held back."""
    functions = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef)]
    tests = sorted((each for each in functions if each.name.startswith("test")), key=lambda each: each.lineno)
    lines = text.splitlines(keepends=True)
    for test in reversed([each for each in tests[HELD_BACK - 1 :: HELD_BACK] if each.name not in shown]):
        first = test.decorator_list[0].lineno if test.decorator_list else test.lineno
        lines[first - 1 : test.end_lineno] = [
            " " * test.col_offset + "pass\n"
        ]  # Its class may have no other.
    return "".join(lines)


CACHETOOLS, CACHES = Package("cachetools==5.5.0"), "src/cachetools/__init__.py"
H11 = Package("h11==0.14.0", "h11/tests")
SEMVER, VERSION = Package("semver==3.0.2"), "src/semver/version.py"
URITEMPLATE, TEMPLATE = Package("uritemplate==4.1.1"), "uritemplate/template.py"

BUGS = (
    Bug(
        "build-sign",
        SEMVER,
        "A version with build metadata is printed wrongly.",
        (Fault(VERSION, 'version += "+%s" % self.build', 'version += "-%s" % self.build'),),
    ),
    Bug(
        "typed-key",
        CACHETOOLS,
        "Typed keys must differ when the types of the arguments do.",
        (Fault("src/cachetools/keys.py", "tuple(type(v) for v in args)", "tuple(v for v in args)"),),
    ),
    Bug(
        "lengths",
        H11,
        "A body that is shorter than declared must be an error, and so must data after the end of a stream.",
        (
            Fault("h11/_writers.py", "if self._length != 0:", "if self._length < 0:"),
            Fault(
                "h11/_readers.py", 'raise LocalProtocolError("Got data when expecting EOF")', "return None"
            ),
        ),
        shown=("test_ContentLengthWriter", "test_close_simple"),
    ),
    Bug(
        "overrides",
        URITEMPLATE,
        "Keyword arguments must override the values in the dictionary.",
        (Fault(TEMPLATE, "        return opts\n", "        return var_dict\n"),),
        shown=("test_expand",),
    ),
    Bug(
        "int-as-bytes",
        H11,
        "An integer in place of bytes raises the wrong exception.",
        (Fault("h11/_util.py", 'TypeError("expected bytes-like', 'ValueError("expected bytes-like'),),
        shown=("test_bytesify",),
    ),
    Bug(
        "defaults",
        CACHETOOLS,
        "A cache's pop must return the default for a missing key, and popitem on an empty RRCache must raise "
        "KeyError. The key of a cached method must not depend on self.",
        (
            Fault(CACHES, "else:\n            value = default\n", "else:\n            value = None\n"),
            Fault(CACHES, "except IndexError:", "except ValueError:"),
            Fault(
                "src/cachetools/keys.py",
                "return hashkey(*args, **kwargs)",
                "return hashkey(self, *args, **kwargs)",
            ),
        ),
    ),
    Bug(
        "finalize",
        SEMVER,
        "Finalizing a version loses part of its number.",
        (
            Fault(
                VERSION,
                "return cls(self.major, self.minor, self.patch)",
                "return cls(self.major, self.minor)",
            ),
        ),
    ),
    Bug(
        "chunk-size",
        H11,
        "The size of a chunk must be written in hexadecimal.",
        (Fault("h11/_writers.py", r'b"%x\r\n"', r'b"%d\r\n"'),),
    ),
    Bug(
        "templates",
        URITEMPLATE,
        "Templates with the same URI must be equal, and numbers must work as values.",
        (
            Fault(TEMPLATE, "return self.uri == other.uri", "return self.uri == other"),
            Fault(
                "uritemplate/variable.py",
                "value = str(value)\n    return urllib",
                "str(value)\n    return urllib",
            ),
        ),
    ),
    Bug(
        "expiry",
        CACHETOOLS,
        "An item must not be in a TTLCache once its time has come.",
        (Fault(CACHES, "return self.timer() < link.expires", "return self.timer() <= link.expires"),),
    ),
    Bug(
        "keep-alive",
        H11,
        "A connection of HTTP/1.0 must not be kept alive.",
        (Fault("h11/_connection.py", 'b"1.1") < b"1.1":', 'b"1.1") < b"1.0":'),),
    ),
    Bug(
        "eviction",
        CACHETOOLS,
        "LFUCache and MRUCache evict the wrong items.",
        (
            Fault(
                CACHES, "self.__counter[key] -= 1\n        return", "self.__counter[key] += 1\n        return"
            ),
            Fault(CACHES, "move_to_end(key, last=False)", "move_to_end(key, last=True)"),
        ),
    ),
)
