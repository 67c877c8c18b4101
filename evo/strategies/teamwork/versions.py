"""Versions of a workflow. The journal keeps the source of each, so a ticket ends as it began."""

import inspect
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from types import ModuleType
from typing import Any

from evo.core.candidate import digest
from evo.core.errors import InputError
from evo.journal.team import WorkflowVersion
from evo.runtime import Steps
from evo.strategies.teamwork.workflow import Stage, Workflow, stages_of


@dataclass(frozen=True)
class Version:
    """One version of the workflow, ready for use."""

    id: str
    stages: dict[str, Stage]
    superseded: bool = False


class Versions:
    """The `workflow` as it is now, and those earlier versions that a resumed run meets."""

    def __init__(self, workflow: Workflow, steps: Steps) -> None:
        self._workflow, self._steps = workflow, steps
        stages = stages_of(workflow)
        self._present = _describe(type(workflow), [type(each) for each in stages.values()])
        self._known = {self._present.version: Version(self._present.version, stages)}

    async def pin(self, ticket: str) -> Version:
        """The version that `ticket` began under: the present one, if it begins now."""

        async def present() -> WorkflowVersion:
            return self._present

        kept = await self._steps.do(WorkflowVersion, f"ticket/{ticket}", None, present, timed=False)
        if kept.version not in self._known:
            self._known[kept.version] = Version(kept.version, self._restore(kept, ticket), superseded=True)
        return self._known[kept.version]

    def _restore(self, kept: WorkflowVersion, ticket: str) -> dict[str, Stage]:
        began = f"The ticket {ticket} began under version {kept.version} of {kept.name}"
        if kept.source is None:
            raise InputError(
                f"{began}, which had no module of its own. Undo your change, or start a new run."
            )
        module = ModuleType(f"{kept.module}_{kept.version}")
        module.__package__ = kept.module.rpartition(".")[0]
        module.__file__ = getattr(sys.modules.get(kept.module), "__file__", None)
        sys.modules[module.__name__] = module  # `dataclass` looks there.
        try:
            exec(compile(kept.source, f"<{kept.module}, version {kept.version}>", "exec"), vars(module))
            kind: Any = reduce(getattr, kept.name.split("."), module)
            keys = [key for key in inspect.signature(kind).parameters if hasattr(self._workflow, key)]
            return stages_of(kind(**{key: getattr(self._workflow, key) for key in keys}))
        except Exception as error:  # A user's module can raise anything.
            raise InputError(
                f"{began}, which no longer loads: {error!r}. Put back what it needs, or start a new run."
            ) from None


def _describe(kind: type, stages: list[type]) -> WorkflowVersion:
    module, name = kind.__module__, kind.__qualname__
    if module.startswith("evo."):  # A run is resumed only by an evo that searches alike.
        return WorkflowVersion(name.lower(), module, name, None)
    # To run a script's source again would start its run again.
    if module != "__main__" and "<locals>" not in name and (source := _source(sys.modules[module])):
        return WorkflowVersion(digest([name, source])[:6], module, name, source)
    methods = [_source(each) for own in (kind, *stages) for each in vars(own).values() if callable(each)]
    return WorkflowVersion(digest([name, methods])[:6], module, name, None)


def _source(thing: Any) -> str:
    with suppress(OSError, TypeError):  # It has none, like the methods that `dataclass` makes.
        return inspect.getsource(thing)
    return ""
