"""Real folders and git repositories for the tests of evo.repo."""

import subprocess
import tempfile
from pathlib import Path

from evo.core.candidate import decode
from evo.repo import Snapshot
from evo.repo.git import git
from tests.tasks import write

AWKWARD = {
    "plain.py": "a = 1\n",
    "empty.py": "",
    "crlf.txt": "one\r\ntwo\r\n",
    "latin1.py": b"# caf\xe9\n",
    "blob.bin": b"\0\xff\1",
    "no-newline": "end",
    "with space/é.py": "x\n",
    "new\nline.py": "x\n",
    "-dash": "x\n",
    ":(glob)*": "x\n",
}


def commit(folder, files=None):
    write(folder, files or {})
    git(folder, "init", "--quiet")
    git(folder, "add", "--all", "--force")
    git(folder, "-c", "user.name=A", "-c", "user.email=a@example.org", "commit", "--quiet", "-m", "All")
    return folder


def snap(repo, **options):
    """A snapshot, kept in the working folder."""
    return Snapshot(repo, Path(tempfile.mkdtemp(dir=Path.cwd()), "snapshot"), **options)


def tree(folder):
    """The text of every regular file beneath `folder`, bar git's own."""
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    found = {str(path.relative_to(folder)): path for path in files}
    return {name: decode(path.read_bytes()) for name, path in found.items() if ".git" not in name.split("/")}


def shell(command, folder=None):
    return subprocess.run(command, shell=True, cwd=folder, capture_output=True, check=True).stdout
