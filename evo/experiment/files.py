"""Writing files that no kill can tear."""

from pathlib import Path

from evo.journal import cannot_write


def write_whole(path: Path, content: bytes, *, mode: int | None = None) -> None:
    """Replace a file in one step, so that no kill leaves half of it."""
    unfinished = path.with_name(f".{path.name}.part")
    try:
        path.parent.mkdir(exist_ok=True)
        unfinished.unlink(missing_ok=True)  # A repository may have a link of that name.
        unfinished.write_bytes(content)
        if mode is not None:
            unfinished.chmod(mode)
        unfinished.replace(path)
    except OSError as error:
        unfinished.unlink(missing_ok=True)
        raise cannot_write(path, error) from error
