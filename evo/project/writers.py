"""Checking the models and agents of a config, without a call to any."""

import os
from collections.abc import Iterator
from functools import partial
from urllib.parse import urlsplit

import httpx

from evo.agents import OfflineAgent
from evo.agents.program import Program
from evo.core.errors import InputError
from evo.core.paths import expanded
from evo.experiment import named_agents
from evo.experiment.members import make_member, nodes
from evo.experiment.settings import Config, Settings
from evo.models import ApiModel
from evo.project import ollama
from evo.project.checks import Check, Note, attempt
from evo.routing import Tier
from evo.runtime import Role


def check_writers(settings: Settings, defined: Config) -> Iterator[Check]:
    """A line for each model or agent in use, and for each that is `defined` and could not be used."""
    for place, key, node in nodes(settings):
        yield attempt(
            place if place in ("fast", "strong") else f"role {place}",
            partial(_used, settings, place, key, node),
        )
    for name in sorted(defined.keys() - settings.agents.keys() - {_name(settings)}):
        check = attempt(f"agent {name}", partial(_spare, name, defined), on_error="note")
        if check.status != "ok":
            yield check


def _name(settings: Settings) -> object:
    fast = settings.models.get("fast")
    return fast.get("name") if isinstance(fast, dict) else fast


def _spare(name: str, defined: Config) -> str:
    return make_member("fast", f"agents.{name}", named_agents.define(name, defined)).writer.name


def _used(settings: Settings, place: Tier | Role, key: str, node: Config) -> str:
    member = make_member(place, key, node)
    _, price = member.seated(settings.budget)
    writer, model = member.writer, member.model
    if isinstance(writer, OfflineAgent):
        return "the offline engine, which is not a language model; free"
    if isinstance(writer, Program):
        return _program(writer)
    cost = (
        "cost unknown" if price is None else f"at most ${price:.3g} for a usual request" if price else "free"
    )
    return "; ".join([writer.name, *(_server(model) if isinstance(model, ApiModel) else ()), cost])


def _program(program: Program) -> str:
    keys = [f"{name} is set" for name in program.keys if os.environ.get(name)]
    logins = [f"~/{name.removeprefix('~/')}" for name in program.login]
    present = [f"{name} is there" for name in logins if expanded(name).is_file()]
    found = f"{program.name} at {program.argv[0]}"
    if (program.keys or logins) and not (keys or present):
        return Note(f"{found}, with no key or login. It gets any of: {', '.join([*program.keys, *logins])}.")
    cost = "no allowance for a turn" if program.turn_usd is None else f"${program.turn_usd:g} allowed a turn"
    return "; ".join([found, *keys, *present, cost])


def _server(model: ApiModel) -> Iterator[str]:
    """Only a server of the user's own is asked. Whether a provider takes a key shows at the first call."""
    if model.provider == "ollama":
        server = model.api_base or os.environ.get("OLLAMA_API_BASE") or ollama.USUAL
        if not {model.name, f"{model.name}:latest"} & set(ollama.models(server)):
            raise InputError(f"Ollama at {server} lacks {model.name}. Run: ollama pull {model.name}")
        yield f"pulled at {server}"
    elif model.provider == "endpoint":
        host = urlsplit(str(model.api_base)).netloc.rpartition("@")[2]
        try:
            httpx.get(f"{str(model.api_base).rstrip('/')}/models", timeout=ollama.SECONDS)
        except (httpx.HTTPError, httpx.InvalidURL):
            raise InputError(
                f"Nothing answers at {host}. Start the server, or correct its api_base."
            ) from None
        yield f"{host} answers"
    elif model.key_required:
        yield "its key is set (not tried)"
