"""Writing a first evo.yaml, and accepting one that came with a repository."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from evo.core.errors import InputError
from evo.experiment import env_file, evo_yaml, places
from evo.experiment.composer import Composer
from evo.experiment.evo_yaml import EvoYaml
from evo.experiment.files import write_whole
from evo.experiment.overrides import TEXT_KEYS
from evo.experiment.settings import Config, Settings
from evo.project import ollama
from evo.project.survey import Survey


def target(*, user: bool, force: bool) -> Path:
    """The file to write."""
    path = (places.user_folder() if user else Path.cwd()) / evo_yaml.NAME
    if (path.exists() or path.is_symlink()) and not force:
        raise InputError(f"{path} is already there. Edit it, or replace it with --force.")
    return path


def weaker_files(path: Path) -> list[EvoYaml]:
    """The user's file, if it lies beneath the one at `path`."""
    found = places.find(evo_yaml.NAME)
    return [evo_yaml.read(each) for each in found if each != path and each.parent == places.user_folder()]


def typed_keys(arguments: Sequence[str]) -> Config:
    """The values of ``KEY=VALUE`` arguments, by dotted key."""
    keys: Config = {}
    for argument in arguments:
        key, equals, text = argument.lstrip("+").partition("=")
        try:
            if equals and key in TEXT_KEYS:
                keys[key] = None if text == "null" else text
                continue
            override = OverridesParser.create().parse_override(argument)
        except HydraException:
            override = None
        if override is None or override.is_sweep_override() or override.is_delete():
            raise InputError(
                f"'{argument}' is not one value for a key. Write KEY=VALUE, such as models=ollama."
            )
        keys[key] = override.value()
    return keys


def draft(path: Path, typed: Config, found: Survey) -> str:
    """The text of the file. Unless `typed` names them, the models are the user's usual ones, or free."""
    is_project = path.parent != places.user_folder()
    keys = ({"task": ".", "test": found.test} if is_project else {}) | typed
    inherits = any("models" in each.choices for each in weaker_files(path))
    if "models" not in keys and not inherits and not any(key.startswith("models.") for key in keys):
        keys["models"] = "ollama" if found.ollama_models else "offline"
    if keys.get("models") == "ollama":
        keys = keys | _ollama(found) | typed
    return "\n".join(_lines(keys, found, is_project=is_project)) + "\n"


def write(path: Path, text: str) -> Config:
    """Write `text` if a run would take its keys, and return the config that it makes."""
    file = EvoYaml.parse(text, path)
    config = Composer([], files=[*weaker_files(path), file]).single()
    assert config, "No key of a file starts a sweep."
    Settings.of(config)
    if path.parent != places.user_folder():
        places.trust(path, file.weighty)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make {path.parent}: {error.strerror}.") from None
    write_whole(path, text.encode())
    return config


def trust_project() -> list[tuple[Path, str]]:
    """Accept the project's evo.yaml and .env as they are, and return each with what it sets."""
    accepted = []
    for path in (*places.find(evo_yaml.NAME), *places.find(env_file.NAME)):
        if path.parent == places.user_folder():
            continue
        if path.name == evo_yaml.NAME:
            file = evo_yaml.read(path)
            keys, shown = file.weighty, file.shown
        else:
            keys = env_file.variables(path)
            shown = "\n".join(f"  {name}" for name in keys)
        places.trust(path, keys)
        accepted.append((path, shown))
    if not accepted:
        raise InputError("This project has no evo.yaml or .env to trust. Write one with `evo init`.")
    return accepted


def _ollama(found: Survey) -> Config:
    keys: Config = {} if found.ollama_address == ollama.USUAL else {"models.api_base": found.ollama_address}
    return keys | ({"models.fast.name": found.ollama_models[0]} if found.ollama_models else {})


def _lines(keys: Config, found: Survey, *, is_project: bool) -> Iterator[str]:
    yield f"# Keys of `evo run` for {'this project' if is_project else 'all your projects'}."
    yield "# A key that you type goes over these. `evo doctor` checks them."
    of_models = {key: value for key, value in keys.items() if key.partition(".")[0] == "models"}
    for key, value in keys.items():
        if key == "test" and value is None:
            yield "# test: pytest -q    # No test command was found. Name yours."
        elif key not in of_models:
            yield _line(key, value)
    yield ""
    yield "# Who writes the patches. Keep one choice, with the lines that begin with `models.` beneath it."
    for key, value in of_models.items():
        yield _line(key, value) + "    # A repair engine, not a language model." * (value == "offline")
    for name, why in found.paid.items():
        if name != keys.get("models"):
            yield f"# models: {name}    # {why}"
    if found.ollama_models and keys.get("models") != "ollama":
        yield "# models: ollama    # free"
        yield from (f"# {_line(key, value)}" for key, value in _ollama(found).items())
    yield from (f"# {_line('models.fast.name', name)}" for name in found.ollama_models[1:6])
    yield ""
    if "profile" not in keys:
        yield "# profile: cheap    # or balanced, or max_quality"
    if "budget.minutes" not in keys:
        yield "# budget.minutes: 30    # also candidates, usd and tokens"


def _line(key: str, value: object) -> str:
    """One line of YAML, which stays one when it is made a comment."""
    line = yaml.safe_dump({key: value}, allow_unicode=True, width=2**30).removesuffix("\n")
    if line.isprintable():
        return line
    quoted = yaml.safe_dump([value], default_flow_style=True, default_style='"', width=2**30)
    return f"{key}: {quoted.strip()[1:-1]}"
