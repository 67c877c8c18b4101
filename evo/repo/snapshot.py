"""Snapshots: a repository read once, into a private copy."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pathspec import GitIgnoreSpec

from evo.core.candidate import decode, encode
from evo.core.errors import InputError
from evo.repo.git import git, paths, tracks

MAX_FILES = 50_000
MAX_BYTES = 1_000_000_000

_NEVER = (
    *(".git", ".venv/", "venv/", ".tox/", ".nox/", "node_modules/", "/target/", "__pycache__/", ".*_cache/"),
    *(".hypothesis/", ".env", ".env.*", ".envrc", "mlflow.db*", "mlartifacts/", "mlruns/", ".DS_Store"),
)
"""Left out even when git does not ignore them: environments, caches, secrets and evo's own output."""

_BUILT = GitIgnoreSpec.from_lines(("_version.py", "version.py", "__version__.py", "*.so", "*.dylib"))
"""Ignored files without which a package does not import. They are copied, but never shown or edited."""


class Snapshot(Mapping[str, str]):
    """The text of a repository's regular files, copied to `root` without history or ignored files."""

    def __init__(self, repo: Path, root: Path, *, leave_out: Sequence[Path] = ()) -> None:
        self.root = root
        self.sizes: dict[str, int] = {}
        self.opaque: set[str] = set()
        """Paths that exist for the tests and cannot be edited, nor anything beneath them."""
        self._texts: dict[str, str] = {}
        kept, built = _list(repo)
        outputs = tuple(f"{path.relative_to(repo)}/" for path in leave_out if repo in path.parents)
        kept = [path for path in kept if not path.startswith(outputs)]
        _check_size(repo, kept)
        root.mkdir(parents=True)
        content = hashlib.sha256()
        for path in sorted([*kept, *built]):
            content.update(encode(path) + b"\0" + self._copy(repo / path, path, opaque=path in built))
        self.digest = content.hexdigest()[:16]

    def _copy(self, source: Path, path: str, *, opaque: bool) -> bytes:
        """Copy one file, and return the hash of its content."""
        target = self.root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            shutil.copy(source, target, follow_symlinks=False)
        except PermissionError:
            raise InputError(f"Cannot read {source}. Allow that, or have git ignore the file.") from None
        if target.is_symlink():
            self.opaque.add(path)
            return hashlib.sha256(bytes(target.readlink())).digest()
        if opaque:
            self.opaque.add(path)
        else:
            self.sizes[path] = target.stat().st_size
        with target.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()

    def __getitem__(self, path: str) -> str:
        if path not in self._texts:
            if path not in self.sizes:
                raise KeyError(path)
            self._texts[path] = decode((self.root / path).read_bytes())
        return self._texts[path]

    def __contains__(self, path: object) -> bool:
        return path in self.sizes

    def __iter__(self) -> Iterator[str]:
        return iter(self.sizes)

    def __len__(self) -> int:
        return len(self.sizes)


def _list(repo: Path) -> tuple[list[str], set[str]]:
    """The files that git would not ignore, also where `repo` is no git repository; and the `_BUILT` ones."""
    with tempfile.TemporaryDirectory(prefix="evo-git-") as empty:
        where: tuple[str, ...] = ()
        if not tracks(repo):
            git(Path(empty), "init", "--bare", "--quiet")
            where = (f"--git-dir={empty}", "--work-tree=.")
        listed = paths(repo, *where, "ls-files", "--cached", "--others", "--exclude-standard", *_excludes())
        ignored = paths(
            repo, *where, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory"
        )
    venvs = tuple(path.removesuffix("pyvenv.cfg") for path in listed if path.endswith("/pyvenv.cfg"))
    never = GitIgnoreSpec.from_lines(_NEVER)
    kept: list[str] = []
    built = {path for path in ignored if not path.endswith("/") and _BUILT.match_file(path)}
    for path in dict.fromkeys(listed):
        source = repo / path
        if path.startswith(venvs) or never.match_file(path):
            continue
        if source.is_symlink() or source.is_file():
            kept.append(path)
        elif source.is_dir():  # A submodule, or a repository inside this one.
            inner, inner_built = _list(source) if (source / ".git").exists() else ([], set())
            kept += (f"{path.rstrip('/')}/{each}" for each in inner)
            built |= {f"{path.rstrip('/')}/{each}" for each in inner_built}
    return kept, built


def _excludes() -> list[str]:
    """`_NEVER` as options, so that git does not walk through a venv only for us to drop it."""
    return [f"--exclude={pattern}" for pattern in _NEVER]


def _check_size(repo: Path, files: Sequence[str]) -> None:
    if not files:
        raise InputError(
            f"{repo} holds no files, or only ones that git ignores. Name the repository's folder."
        )
    if len(files) > MAX_FILES or sum((repo / path).lstat().st_size for path in files) > MAX_BYTES:
        raise InputError(
            f"{repo} is over the limit of {MAX_FILES:,} files and {MAX_BYTES // 10**9} GB. "
            "List its data and build folders in .gitignore, or name a subfolder."
        )
