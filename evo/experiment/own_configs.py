"""A user's folder of config files, checked for what Hydra would pass over or report without a file name."""

import logging
import re
from pathlib import Path

import yaml

from evo.core.errors import InputError
from evo.core.paths import resolved
from evo.repo.bundled import bundled

log = logging.getLogger(__name__)


def checked_folder(config_dir: str) -> Path:
    """The absolute path of `config_dir`. The files at its top and in evo's config groups are looked at."""
    folder = resolved(config_dir)
    if not folder.is_dir():
        raise InputError(f"--config-dir: there is no folder {folder}.")
    built_in = bundled("configs")
    for group in (".", *sorted(each.name for each in built_in.iterdir() if each.is_dir())):
        for file in sorted((folder / group).glob("*.y*ml")):
            if (built_in / group / file.name).exists():
                log.warning("%s is ignored, because a built-in file has its name. Rename it to use it.", file)
            elif file.suffix == ".yaml":
                _check(file, whole=group == "experiment")
            elif group != ".":
                raise InputError(f"Hydra reads only files that end in .yaml. Rename {file}.")
    return folder


def _check(file: Path, *, whole: bool) -> None:
    """A file that describes a `whole` config has to say so."""
    try:
        text = file.read_text("utf-8")
        list(yaml.compose_all(text))
    except (OSError, UnicodeDecodeError, yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{file} is not valid YAML in UTF-8: {error}") from None
    if whole and "@package" not in text:
        raise InputError(f"The first line of {file} must be `# @package _global_`.")
    if re.search(r"^\ufeff? *# *@package\b", text, re.MULTILINE) and not re.match(r"\s*# *@", text):
        raise InputError(
            f"Hydra would ignore the `# @package` line of {file}. "
            "Make it the first line, and save the file without a byte-order mark."
        )
