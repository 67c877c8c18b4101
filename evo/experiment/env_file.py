"""`.env`: the keys and addresses of providers, for those who do not export them."""

import io
import logging
import os
import re
from pathlib import Path

from evo.core.errors import InputError
from evo.experiment import places

log = logging.getLogger(__name__)

NAME = ".env"
_TAKEN = re.compile(
    r"[A-Z][A-Z0-9_]*_(KEY|KEY_ID|TOKEN|API_BASE|API_VERSION|BASE_URL)"
    r"|OLLAMA_HOST|AWS_REGION(_NAME)?|GOOGLE_CLOUD_(PROJECT|LOCATION)|VERTEXAI_(PROJECT|LOCATION)"
    r"|MLFLOW_(TRACKING_(URI|USERNAME|PASSWORD)|EXPERIMENT_NAME)"
)
"""The file is often the project's own, whose PATH, PYTHONPATH or proxies are not meant for evo."""


def variables(file: Path) -> dict[str, str]:
    """Those of the file's variables that evo takes."""
    from dotenv import dotenv_values

    if "\0" in (text := places.read_text(file)):
        raise InputError(f"{file} is not UTF-8. Save it with that encoding.")
    found = dotenv_values(stream=io.StringIO(text), interpolate=False)
    return {name: value for name, value in found.items() if value and _TAKEN.fullmatch(name)}


def load(file: Path) -> list[str]:
    """Set the file's variables that are not set yet, and return their names."""
    found = variables(file)
    if not places.is_trusted(file, found):
        raise InputError(
            f"{file} came with the repository, and sets {', '.join(found)}. "
            "It is left out until you accept it with `evo init --trust`."
        )
    new = {name: value for name, value in found.items() if name not in os.environ}
    os.environ.update(new)
    return list(new)


def load_all() -> None:
    """Load the project's file and then the user's. A bad one stops nothing: it may not be evo's."""
    for file in reversed(places.find(NAME)):
        try:
            if names := load(file):
                log.info("Read %s from %s", ", ".join(names), file)
        except InputError as error:
            log.warning("%s", error)
