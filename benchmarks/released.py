"""Released packages as material: their sources from PyPI, and copies of them with faults put in."""

import hashlib
import io
import shutil
import tarfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import httpx
from filelock import FileLock
from platformdirs import user_cache_path

CACHE = user_cache_path("evo") / "benchmarks"
INDEX = "application/vnd.pypi.simple.v1+json"


@dataclass(frozen=True)
class Fault:
    """The text `right`, which stands once in the file `path`, replaced by `wrong`."""

    path: str
    right: str
    wrong: str


def source(release: str) -> Path:
    """The unpacked source distribution of a release such as ``semver==3.0.2``. Do not write to it."""
    name, version = release.split("==")
    folder = CACHE / "released" / f"{name}-{version}"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            partial = Path(f"{folder}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            with tarfile.open(fileobj=io.BytesIO(_download(name, version))) as archive:
                archive.extractall(partial, filter="data")
            next(partial.iterdir()).rename(folder)
            partial.rmdir()
    return folder


def with_faults(original: Path, faults: Iterable[Fault], repo: Path) -> Path:
    """Make `repo` a copy of the folder `original`, with `faults` in it."""
    shutil.copytree(original, repo, symlinks=True)
    for fault in faults:
        file = repo / fault.path
        text = file.read_bytes().decode()
        if text.count(fault.right) != 1:
            raise ValueError(f"{fault.right!r} stands {text.count(fault.right)} times in {fault.path}.")
        file.write_bytes(text.replace(fault.right, fault.wrong).encode())
    return repo


def _download(name: str, version: str) -> bytes:
    with httpx.Client(timeout=300, follow_redirects=True) as client:
        index = client.get(f"https://pypi.org/simple/{name}/", headers={"Accept": INDEX}).raise_for_status()
        sdist = next(
            file for file in index.json()["files"] if file["filename"].endswith(f"-{version}.tar.gz")
        )
        data = client.get(sdist["url"]).raise_for_status().content
    if hashlib.sha256(data).hexdigest() != sdist["hashes"]["sha256"]:
        raise ValueError(f"The download of {name} {version} does not match its hash.")
    return data
