"""The stage that asks a type checker: the task's own, or the one that the repository configures."""

import logging
import os
import re
import zlib
from dataclasses import dataclass, field
from typing import Annotated

from annotated_types import Gt

from evo.core.candidate import Files, encode
from evo.core.errors import InputError
from evo.core.evaluation import Evaluation
from evo.core.report import Finding
from evo.evaluation.lint import NOWHERE, added, own_command
from evo.evaluation.stages import Trial, reject_for

log = logging.getLogger(__name__)

_MYPY = re.compile(r"^\[(?:tool\.)?mypy\](.*?)(?=^\[|\Z)", re.MULTILINE | re.DOTALL)
_NAMES_ITS_CODE = re.compile(r"^(files|packages|modules) *[=:]", re.MULTILINE)


def configured(files: Files) -> str | None:
    """The command of the type checker whose settings are at the top of the repository."""
    for name in ("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg"):
        if section := _MYPY.search(files.get(name, "").removeprefix("\ufeff")):
            plain = "python -m mypy --no-pretty --no-error-summary"
            return plain if _NAMES_ITS_CODE.search(section[1]) else f"{plain} ."
    if "pyrightconfig.json" in files or "[tool.pyright]" in files.get("pyproject.toml", ""):
        return "pyright"
    return "tsc --noEmit --pretty false" if "tsconfig.json" in files else None


@dataclass
class Types:
    """Rejects a patch for a type error that it adds."""

    timeout: Annotated[float, Gt(0)] = 300
    _original: dict[str, tuple[Finding, ...] | None] = field(default_factory=dict, init=False)
    """By command, its findings on the unpatched code; `None` if it does not work there."""

    async def check(self, trial: Trial, so_far: Evaluation) -> Evaluation:
        changes = trial.candidate.changes
        if not (command := trial.task.typecheck or configured(trial.candidate.base)):
            return so_far
        if command not in self._original:
            trial.bench.checkout({})
            self._original[command] = await self._unpatched(trial, command)
            trial.bench.checkout(changes)
        if not changes or (before := self._original[command]) is None:
            return so_far
        for path, text in changes.items():
            if text is not None:  # mypy trusts its cache for a file of the same size and second.
                stamp = zlib.crc32(encode(text)) >> 2
                os.utime(trial.bench.box.profile.root / path, (stamp, stamp), follow_symlinks=False)
        try:
            new = added(before, await self._findings(trial, command))
        except InputError:
            new = (Finding(NOWHERE, "With this patch the type checker cannot run."),)
        trial.bench.checkout(changes)
        return reject_for(so_far, "(types)", new) if new else so_far

    async def _unpatched(self, trial: Trial, command: str) -> tuple[Finding, ...] | None:
        try:
            found = await self._findings(trial, command)
        except InputError as error:
            if trial.task.typecheck:
                raise
            problem = str(error).partition("\n")[0]
        else:
            if not (problem := "".join(each.message for each in found if each.line == NOWHERE)):
                return found
            if trial.task.typecheck:  # It may only say yes or no, and a patch that makes it worse can show.
                return found
        log.warning("Types are not checked. %s", " ".join(problem.split())[:300])
        return None

    async def _findings(self, trial: Trial, command: str) -> tuple[Finding, ...]:
        box = trial.bench.box
        env = {} if trial.task.through else {"MYPY_CACHE_DIR": str(box.profile.scratch / "mypy")}
        return tuple(await own_command(box, "typecheck", command, timeout=self.timeout, env=env))
