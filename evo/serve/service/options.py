"""What a form for a new run can offer."""

from collections.abc import Sequence
from contextlib import suppress

from evo.core.errors import InputError
from evo.experiment import evo_yaml
from evo.project.survey import installed_agents
from evo.repo import bundled_tasks
from evo.repo.bundled import bundled
from evo.serve.service.shape import Shape, Text


class Options(Shape):
    """Values for the fields of a request for a run."""

    folder: Text
    """The server's working folder, which is the task `.`."""
    has_task: bool
    """Whether the server's keys or evo.yaml name a task. If not, the default is a bundled one."""
    tasks: list[Text]
    strategies: list[Text]
    models: list[Text]
    profiles: list[Text]


def options(folder: str, keys: Sequence[str]) -> Options:
    """The presets, the installed agents, and those that evo.yaml defines."""
    own, has_task = [], True
    with suppress(InputError):  # Starting a run will say what is wrong with the file.
        own = [name for file in evo_yaml.read_all() for name in file.keys.get("agents") or ()]
        has_task = names_a_task(keys)
    return Options(
        folder=folder,
        has_task=has_task,
        tasks=list(bundled_tasks()),
        strategies=_presets("strategy"),
        models=list(dict.fromkeys([*_presets("models"), *installed_agents(), *own])),
        profiles=_presets("profile"),
    )


def names_a_task(keys: Sequence[str]) -> bool:
    """Whether `keys` or an evo.yaml do."""
    typed = any(each.lstrip("+").startswith("task=") for each in keys)
    return typed or any("task" in file.keys for file in evo_yaml.read_all())


def _presets(group: str) -> list[str]:
    return sorted(file.stem for file in bundled("configs").glob(f"{group}/*.yaml"))
