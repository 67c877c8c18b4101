"""The checks that every strategy has to pass, for evo's own and for yours."""

from collections.abc import Iterator
from dataclasses import dataclass

from evo.conformance.checks import CHECKS, Subject
from evo.core.errors import InputError
from evo.experiment.composer import Composer
from evo.experiment.overrides import from_command_line, from_python
from evo.experiment.settings import Settings
from evo.repo import scratch_folder


@dataclass(frozen=True)
class Verdict:
    """What came of one check."""

    check: str
    problem: str | None


def check(*overrides: str, config_dir: str | None = None, **keys: object) -> Iterator[Verdict]:
    """Put the strategy that the keys of `evo run` name through each check. It calls no real model."""
    typed = [*map(from_command_line, overrides), *from_python(keys), "models=scripted"]
    if (config := Composer(typed, config_dir).single()) is None:
        raise InputError("Those keys make a sweep. Name one strategy.")
    Settings.of(config)
    with scratch_folder() as folder:
        subject = Subject(config, folder)
        for each in CHECKS:
            problem = None
            try:
                each(subject)
            except AssertionError as error:
                problem = str(error) or repr(error)
            except Exception as error:  # A strategy can raise anything.
                problem = f"It raised {error!r}."
            yield Verdict(each.__name__.replace("_", " "), problem)
