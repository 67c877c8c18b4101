"""Where the files that ship with evo are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]


def bundled(folder: str) -> Path:
    """A top-level folder of the project: inside the package in a wheel, and beside it in a checkout."""
    packed = _PACKAGE / "_bundled"
    return (packed if packed.is_dir() else _PACKAGE.parent) / folder
