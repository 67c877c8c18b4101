"""Agents by name: the built-in presets, and the user's own under the key `agents`."""

import pkgutil
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, fields
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from evo import agents
from evo.core.errors import InputError, did_you_mean
from evo.experiment.settings import Config

KINDS = {
    "cli": "evo.agents.cli.CliAgent",
    "acp": "evo.agents.acp.AcpAgent",
    "mcp": "evo.agents.mcp.McpAgent",
    "tools": "evo.agents.tools.ToolsAgent",
    "scripted": "evo.agents.ScriptedAgent",
    "model": "evo.models.ApiModel",
}
_ONE_CALL = (KINDS["model"], KINDS["scripted"])
_FOR_LONG_TURNS = {"window": 2, "budget": {"candidates": 6}}
"""An agent's turn takes minutes, and costs as much as dozens of calls."""
_ON_A_SERVER = {"key_required": None}


@cache
def presets() -> dict[str, Config]:
    """The built-in definitions."""
    files = sorted(Path(agents.__file__).with_name("presets").glob("*.yaml"))
    return {name: keys for file in files for name, keys in yaml.safe_load(file.read_bytes()).items()}


def names(own: Mapping[str, Any]) -> list[str]:
    """All that `define` takes. A kind's own name stands for one whose keys are yet to be given."""
    return sorted({*KINDS, *presets(), *own})


def define(name: str, own: Mapping[str, Any], key: str = "agents") -> Config:
    """The node of the agent `name`, with every key. The user's `own` keys go over those of a preset."""
    if name not in (known := names(own)):
        raise InputError(f"{key} cannot be '{name}'. {did_you_mean(name, known)}")
    if not isinstance(given := own.get(name, {}), dict):
        raise InputError(f"agents.{name} cannot be {given!r}. Give it a `kind`, and that kind's keys.")
    if name not in names({}) and not {"kind", "_target_"} & given.keys():
        raise InputError(f"agents.{name} needs a `kind`: {', '.join(KINDS)}, or the name of a preset.")
    return _node({"kind": name, **given}, name, own)


def as_models(name: str, own: Mapping[str, Any]) -> Config:
    """What `models=NAME` sets."""
    node: Config = {"weight": 1, "pool": [], "concurrency": None} | define(name, own)
    limits = {} if node["_target_"] in _ONE_CALL else _FOR_LONG_TURNS
    if node["_target_"] == KINDS["model"]:
        node = {"format": "diff"} | node
        limits = {} if node["provider"] == "endpoint" else {"budget": {"usd": 2.0}}
    elif node["_target_"] == KINDS["tools"]:
        # A model that has no name yet may still be given a paid provider.
        is_own_server = node["model"].get("provider") == "endpoint" and node["model"]["name"]
        limits = limits if is_own_server else limits | {"budget": {"candidates": 6, "usd": 2.0}}
    return {"models": {"fast": node, "strong": {"name": None}}, **limits}


def with_definitions(config: Config) -> Config:
    """`config`, in which `agents` holds the whole definition of each agent that it names, and no other."""
    own = config.get("agents") or {}
    if not isinstance(own, dict):
        raise InputError(f"agents cannot be {own!r}. To use an agent, write models=NAME.")
    return config | {"agents": {name: define(name, own, key) for key, name in _mentions(config)}}


def _mentions(config: Config) -> Iterator[tuple[str, str]]:
    for group in ("models", "roles"):
        places = config.get(group)
        for place, value in places.items() if isinstance(places, dict) else ():
            if group == "roles" or place in ("fast", "strong"):
                listed = value.get("pool") if isinstance(value, dict) else value
                several = listed if isinstance(listed, list) else [listed]
                yield from ((f"{group}.{place}", each) for each in several if isinstance(each, str))


def _node(keys: Config, name: str, own: Mapping[str, Any]) -> Config:
    kind = str(keys.pop("kind")).lower()
    if kind in presets():
        keys = presets()[kind] | keys
        kind = keys.pop("kind")
    if "_target_" in keys:
        return keys
    if kind not in KINDS:
        raise InputError(f"agents.{name}.kind cannot be '{kind}'. {did_you_mean(kind, names({}))}")
    defaults = _defaults(KINDS[kind])
    if kind == "model":
        keys = {"provider": "endpoint"} | keys
        defaults |= _ON_A_SERVER if keys["provider"] == "endpoint" else {}
    elif kind == "tools":
        keys["model"] = _model(keys.get("model") or {}, name, own)
    return {"_target_": KINDS[kind], **defaults, "name": name, **keys}


def _model(model: object, name: str, own: Mapping[str, Any]) -> Config:
    """The model of a `tools` agent: its keys, or the name of an agent of the kind `model`."""
    keys = own.get(model) if isinstance(model, str) else model
    if not isinstance(keys, dict) or keys.get("kind", "model") != "model":
        raise InputError(f"agents.{name}.model needs a model's keys, such as provider and name.")
    if "_target_" not in keys:  # The key then follows the provider, also one that an override names.
        keys = {"key_variable": None, "key_required": None, **keys}
    return _node({**keys, "kind": "model"}, model if isinstance(model, str) else "", own)


def _defaults(target: str) -> Config:
    """Hydra takes an override only for a key that is there."""
    found = {}
    for each in (each for each in fields(pkgutil.resolve_name(target)) if each.init):
        value = each.default if each.default_factory is MISSING else each.default_factory()
        found[each.name] = None if value is MISSING else list(value) if isinstance(value, tuple) else value
    return found
