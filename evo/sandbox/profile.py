"""What a run may touch and use, and how it ended."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Kind = Literal["namespaces", "landlock", "none"]
"""How runs are confined, strongest first; docs/sandbox.md says what each keeps."""


@dataclass(frozen=True)
class Limits:
    """What one run may use, with all the processes that it starts."""

    memory_mb: int = 8192
    disk_mb: int = 8192
    """The size of the files that the run creates or changes."""
    output_mb: int = 32
    processes: int = 2048
    """Each thread counts as one."""


@dataclass(frozen=True)
class Through:
    """A command, such as a container engine, that runs its further arguments in some other place."""

    command: tuple[str, ...]
    """With `{repo}` and `{scratch}` in place of those folders."""
    root: str
    """The path of the workspace in that place."""
    carried: Path
    """A folder of the host's that runs need. Where they name it, they get a copy."""


@dataclass(frozen=True)
class Profile:
    """What runs see of the host. Where paths nest, the more specific one wins."""

    root: Path
    """The workspace: the working folder, writable. The host may edit it between runs."""
    scratch: Path
    """Writable, and kept between runs: for reports and build caches."""
    readable: tuple[Path, ...] = ()
    """Interpreters, venvs and toolchains outside the system's own folders."""
    hidden: tuple[Path, ...] = ()
    """Never readable, even beneath a readable or a system folder."""
    env: Mapping[str, str] = field(default_factory=dict)
    """Laid over the few variables that come from the host, such as `PATH` and the locale."""
    network: bool = False
    """Whether runs have the host's network, with its proxies, certificates and package indexes."""
    limits: Limits = Limits()
    through: Through | None = None
    """For a `BoxThrough`."""

    @property
    def root_inside(self) -> str:
        """The path by which runs know the workspace."""
        return self.through.root if self.through else str(self.root.resolve())


@dataclass(frozen=True)
class Finished:
    """The end of a run. None of its processes is left."""

    status: int
    """The exit status, or minus the signal that ended it. Never 0 when a limit was exceeded."""
    output: str
    """Standard output, then standard error."""
    stdout: str
    seconds: float
    exceeded: Literal["time", "memory", "disk", "output", "processes"] | None = None
