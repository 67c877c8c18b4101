"""The process of one run. It outlives a server that is killed, and any server can then take it over.

It reads its order from standard input, and tells the run's folder, warnings and any error on standard output.
"""

import json
import logging
import os
import pkgutil
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evo.analysis.result import Result
from evo.core.errors import EvoError, InputError
from evo.experiment import origins
from evo.experiment.composer import Composer
from evo.experiment.conduct import conduct
from evo.experiment.folder import RunFolder
from evo.experiment.inbox import Inbox
from evo.experiment.plan import Plan
from evo.experiment.resume import config_to_resume
from evo.experiment.settings import Config


class Worker(logging.Handler):
    """What an order is carried out with."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._pipe = os.dup(1)
        os.dup2(2, 1)
        logging.getLogger("evo").addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        self.tell(warning=record.getMessage()[:1000])

    def conduct(self, config: Config) -> Result:
        """Do a run, whose questions wait in its inbox for as long as it takes."""
        result, _ = conduct(config, watch=self._watch)
        self.tell(folder=str(result.folder))
        return result

    def tell(self, **news: object) -> None:
        """Say something to the server, if that is still there."""
        with suppress(OSError):
            os.write(self._pipe, f"{json.dumps(news)}\n".encode())

    @contextmanager
    def _watch(self, _: Plan, folder: RunFolder) -> Iterator[Inbox]:
        self.tell(folder=str(folder.path))
        yield folder.inbox


def start(worker: Worker, overrides: list[str]) -> None:
    """As `evo run`."""
    with origins.named(overrides):
        if (config := Composer(overrides).single()) is None:
            raise InputError("Those keys make a sweep. Start it with evo run -m, and it shows here.")
        worker.conduct(config)


def resume(worker: Worker, folder: str, overrides: list[str]) -> None:
    """As `evo resume`."""
    worker.conduct(config_to_resume(Path(folder), overrides))


def main() -> None:
    """Carry out one order: a function's name, and its arguments after the `Worker`."""
    worker, order = Worker(), json.load(sys.stdin)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            pkgutil.resolve_name(order["function"])(worker, **order["arguments"])
    except EvoError as error:
        worker.tell(error=str(error), is_input=isinstance(error, InputError))


if __name__ == "__main__":
    main()
