"""A toolchain, as benches and runners use it."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from evo.evaluation.toolchain.interpreter import INSIDE
from evo.sandbox import Through

RUNS_FIRST = sys.stdlib_module_names - {"test"} | {
    "sitecustomize", "usercustomize", "pytest", "_pytest", "pluggy", "iniconfig", "pygments", "evo_pytest",
}  # fmt: skip


@dataclass(frozen=True)
class Toolchain:
    """What `detect` found. A box needs its `python`, `preload`, `readable` and `env`."""

    test: str
    lint: str | None
    """The task's own lint command; `None` stands for ruff on the changed Python files."""
    python: Path
    readable: tuple[Path, ...]
    preload: tuple[str, ...]
    sources: tuple[str, ...] = (".",)
    """The folders of the repository from which Python imports, ahead of all that is installed."""
    scripts: str = ""
    """The npm scripts or make rules that the test command may run."""
    variables: Mapping[str, str] = field(default_factory=dict)
    """The part of `env` that is the same in every workspace."""
    shadows: frozenset[str] = frozenset()
    """The unpatched repository's modules that are named like a part of Python or pytest."""
    withheld: tuple[Path, ...] = ()
    """What lies beneath `readable`, and may hold the answer."""
    through: Through | None = None
    """If the tests run in an image. Then `python` and the paths in `variables` are the image's."""

    def env(self, root: Path, scratch: Path) -> dict[str, str]:
        """The environment of a box with this workspace and scratch folder. It includes the task's own."""
        root, scratch = Path(self.through.root) if self.through else root.resolve(), scratch.resolve()
        imports = os.pathsep.join([str(INSIDE), *(str(root / folder) for folder in self.sources)])
        return {
            "CARGO_TARGET_DIR": str(scratch / "cargo"),
            "EVO_TSC_CACHE": str(scratch / "tsc"),
            "GOCACHE": str(scratch / "go"),
            "NODE_COMPILE_CACHE": str(scratch / "node"),
            **self.variables,
            "PATH": os.pathsep.join(
                [self.variables.get("PATH", os.defpath), str(root / "node_modules/.bin")]
            ),
            "PYTHONPATH": imports,
            "EVO_PYTHONPATH": imports,
        }

    def new_shadows(self, root: Path) -> list[str]:
        """The modules that a patch has added under a name by which they could run ahead of pytest."""
        return sorted(shadows_in(root, self.sources) - self.shadows)


def shadows_in(root: Path, sources: tuple[str, ...]) -> frozenset[str]:
    """The modules in `sources` that are named like a part of Python or pytest."""
    folders = [folder for folder in sources if (root / folder).is_dir()]
    found = ((folder, name) for folder in folders for name in os.listdir(root / folder))  # noqa: PTH208
    named = (Path(folder, name) for folder, name in found if name.partition(".")[0] in RUNS_FIRST)
    return frozenset(
        str(path)
        for path in named
        if path.suffix in (".py", ".pyc") or any((root / path).glob("__init__.py*"))
    )
