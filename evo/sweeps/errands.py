"""A job as another machine gets it. It answers to the sweep through the disk that they share."""

import fcntl
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

from evo import journal
from evo.experiment.settings import Config
from evo.sweeps.jobs import Outcome, do_job
from evo.tracking import Parent

_WATCH_SECONDS = 0.5
_RELEASE_SECONDS = 120
"""A network disk takes up to so long to drop the locks of a machine that has died."""


def _own_imports() -> list[str]:
    return [
        str(Path(each).absolute()) for each in sys.path if not each.startswith((sys.prefix, sys.base_prefix))
    ]


@dataclass(frozen=True)
class Errand:
    """A task function for Hydra. The job goes on for as long as the file `wanted` exists."""

    config: Config
    parent: Parent | None
    typed_in: dict[str, type]
    wanted: Path
    cwd: Path = field(default_factory=Path.cwd)
    imports: list[str] = field(default_factory=_own_imports)

    def __call__(self, _: object) -> Outcome:
        if not self.wanted.exists():
            error = (
                f"The machine {socket.gethostname()} does not see the sweep's folder. "
                "Name a folder on a shared disk with out=."
            )
            return Outcome(error=error, status=1)
        vars(sys.modules["__main__"]).update(self.typed_in)
        sys.path += [each for each in self.imports if each not in sys.path]
        with suppress(KeyboardInterrupt), self._while_wanted():
            _wait_for_release(Path(self.config["out"], journal.FILE_NAME))
            with chdir(self.cwd) if self.cwd.is_dir() else nullcontext():
                return do_job(self.config, self.parent)
        return Outcome(status=1)

    @contextmanager
    def _while_wanted(self) -> Iterator[None]:
        """The file's end is a Ctrl-C. SIGTERM stays the launcher's: Slurm announces a pre-emption with it."""
        done, main = threading.Event(), threading.get_ident()

        def watch() -> None:
            while self.wanted.exists():
                if done.wait(_WATCH_SECONDS):
                    return
            signal.pthread_kill(main, signal.SIGINT)

        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        blocked = signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])  # Ray's workers block it.
        watcher = threading.Thread(target=watch, daemon=True)
        try:
            watcher.start()
            yield
        finally:
            done.set()
            watcher.join()
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
            signal.signal(signal.SIGINT, before or signal.SIG_DFL)


def _wait_for_release(path: Path) -> None:
    """An earlier attempt at the job may still hold its journal."""
    deadline = time.monotonic() + _RELEASE_SECONDS
    with suppress(OSError), path.open("rb") as file:
        while time.monotonic() < deadline:
            with suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                return
            time.sleep(_WATCH_SECONDS)
