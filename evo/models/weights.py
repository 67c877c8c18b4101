"""From a local model's name to a GGUF file on this machine."""

import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

import filelock
import huggingface_hub as hub
import platformdirs
from huggingface_hub.constants import HF_HUB_CACHE
from huggingface_hub.errors import HfHubHTTPError

from evo.core.errors import InputError, did_you_mean

_HUB_NAME = re.compile(r"(?P<repo>\w[\w.-]*/\w[\w.-]*)(?::(?P<quant>\w+)|/(?P<file>.+\.gguf))?")
_PART = re.compile(r"-\d{5}-of-(\d{5})(?=\.gguf$)")
_DEFAULT_QUANT = "Q4_K_M"
_DESCRIPTION = ("config.json", "tokenizer.json", "tokenizer_config.json")


def locate(name: str) -> Path:
    """The file that `name` means. The Hub is asked only for what is not here yet."""
    path = os.path.expanduser(name)  # noqa: PTH111  Path's own raises on an unknown ~user.
    if os.path.isfile(path):  # noqa: PTH113  Path's own raises on a name that is too long.
        return Path(path).absolute()  # Links stay: llama.cpp finds the parts of a split model by name.
    parsed = _HUB_NAME.fullmatch(name)
    if not parsed or parsed["repo"].endswith(".gguf"):
        raise InputError(f"There is no file {name}. Name a .gguf file, or a Hub repository as owner/repo.")
    repo, wanted = parsed["repo"], parsed["file"] or (parsed["quant"] or "").upper()
    try:
        return _cached(repo, wanted) or _download(repo, wanted)
    except InputError:
        raise
    except Exception as error:  # The Hub's client lets its HTTP library's errors through.
        if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
            remedy = "Check its name; for a private or gated one, set HF_TOKEN."
            raise InputError(f"The Hub does not offer the repository {repo}. {remedy}") from error
        cause = str(error).partition("\n")[0].rstrip(".")
        remedy = "Check the connection and the free disk space, or name a .gguf file."
        raise InputError(f"Cannot fetch {repo}: {cause}. {remedy}") from error


def _cached(repo: str, wanted: str) -> Path | None:
    if (converted := _converted(repo, wanted)).is_file():
        return converted
    folder = Path(HF_HUB_CACHE, f"models--{repo.replace('/', '--')}")
    if not (main := folder / "refs" / "main").is_file():
        return None
    snapshot = folder / "snapshots" / main.read_text()
    files = [path.relative_to(snapshot).as_posix() for path in snapshot.rglob("*.gguf")]
    parts = _choose(files, wanted)
    return snapshot / parts[0] if parts and set(parts) <= set(files) else None


def _download(repo: str, wanted: str) -> Path:
    files = hub.list_repo_files(repo)
    if parts := _choose(files, wanted):
        return _fetch(repo, parts)[0]
    if offered := [f"{repo}/{file}" for file in files if file.endswith(".gguf")]:
        hint = did_you_mean(f"{repo}/{wanted}", offered)
        raise InputError(f"{repo} has no {wanted or _DEFAULT_QUANT}. {hint}")
    return _convert(repo, wanted, files)


def _fetch(repo: str, files: Sequence[str]) -> list[Path]:
    return [Path(hub.hf_hub_download(repo, file)) for file in files]


def _choose(files: Sequence[str], wanted: str) -> list[str]:
    """The file that is `wanted` by name or by quantisation, or all its parts if it is split."""
    quant = re.compile(rf"(^|[-._/]){re.escape(wanted or _DEFAULT_QUANT)}\.gguf$", re.IGNORECASE)
    # An mmproj file is a vision adapter, not a model.
    matches = [f for f in files if f == wanted or (quant.search(_PART.sub("", f)) and "mmproj" not in f)]
    if not matches:
        return []
    file = min(matches, key=lambda match: (len(match), match))
    if split := _PART.search(file):
        return [_PART.sub(f"-{part + 1:05}-of-{split[1]}", file) for part in range(int(split[1]))]
    return [file]


def _converted(repo: str, quant: str) -> Path:
    return platformdirs.user_cache_path("evo") / "models" / repo / f"{quant or 'default'}.gguf"


def _convert(repo: str, quant: str, files: Sequence[str]) -> Path:
    tensors = [file for file in files if re.fullmatch(r"model[-\w]*\.safetensors", file)]
    if not tensors or not set(_DESCRIPTION) <= set(files):
        raise InputError(f"{repo} holds no GGUF model. Name a repository that does; many end in -GGUF.")
    from evo.models import convert

    target = _converted(repo, quant)
    description = _fetch(repo, _DESCRIPTION)
    convert.check(repo, description, quant)
    target.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(target.with_suffix(".lock")):
        if not target.is_file():
            shards = _fetch(repo, tensors)
            with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
                convert.to_gguf(description, shards, quant, Path(scratch)).replace(target)
    return target
