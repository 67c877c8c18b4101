"""Labels: the shortest words that tell the settings of a study apart."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from evo.core.candidate import Changes, digest

UNKNOWN = "unknown"

Keys = Mapping[str, Any]
"""A run's task, strategy and models, its identity and its budget, all flat."""

_NO_PATCH: Changes = {}
_ALWAYS_SHOWN = ("strategy", "models")
_OF_THE_TASK = ("goal", "test", "plan.text")
"""They are part of the setting only if one task is run with several values."""
_SET_BY_THE_MODELS = ("strategy.", "review.", "models.", "window", "budget.candidates")
"""Their defaults come with the models."""
_SET_BY_A_PROFILE = re.compile(
    r"router\..*|stop|window|budget\.candidates|review\.finalists|models\.strong\.reasoning_effort"
)
"""They are named only where they differ within one profile."""
_ROLES = {
    "roles.plan": "planner",
    "plan.author": "planner",
    "roles.test": "tester",
    "roles.review": "reviewer",
}
_LONGEST = 32


def name_settings(runs: Sequence[Keys]) -> list[tuple[str, str]]:
    """Each run's label, and that label without the models if all runs have the same."""
    settings = _settings(runs)
    keys = [json.dumps(setting, sort_keys=True) for setting in settings]
    distinct = dict(sorted(dict(zip(keys, settings, strict=True)).items()))
    several = len({setting["models"] for setting in settings} - {UNKNOWN}) > 1
    labels, taken = {}, Counter[str]()
    for (key, setting), varied in zip(distinct.items(), _departures(list(distinct.values())), strict=True):
        told = [
            name for name in varied if name in setting or not name.startswith(("roles.", "plan.", "profile"))
        ]
        short = ", ".join([setting["strategy"], *(_words(name, setting.get(name)) for name in told)])
        taken[full := f"{short}, {setting['models']}"] += 1
        if taken[full] > 1:  # As for two classes of one name.
            short += f" ({taken[full]})"
        label = UNKNOWN if setting["strategy"] == UNKNOWN else f"{short}, {setting['models']}"
        labels[key] = label, label if several else short
    return [labels[key] for key in keys]


def name_across(first: Sequence[Keys], second: Sequence[Keys]) -> list[list[str]]:
    """Names that the settings of two studies can share: of the keys that vary within either study."""
    sides = [_settings(first), _settings(second)]
    varied: set[str] = set()
    for settings in sides:
        varied |= {name for name in _ALWAYS_SHOWN if len({each[name] for each in settings} - {UNKNOWN}) > 1}
        varied.update(*_varied(list({repr(each): each for each in settings}.values())))
    order = [name for name in ("strategy", *sorted(varied - set(_ALWAYS_SHOWN)), "models") if name in varied]

    def name_of(setting: Keys) -> str:
        words = [_words(name, setting[name]) for name in order if name in setting]
        return UNKNOWN if setting["strategy"] == UNKNOWN else ", ".join(words) or "all runs"

    return [list(map(name_of, settings)) for settings in sides]


def _departures(settings: Sequence[Keys]) -> list[list[str]]:
    """`_varied`; but in an ablation, where each setting changes one key of a base, only that key."""
    varied = _varied(settings)
    names = varied[0] if varied else []
    if len(names) > 1 and all(each == names for each in varied):
        for base in settings:
            changed = [[name for name in names if each.get(name) != base.get(name)] for each in settings]
            if max(map(len, changed)) == 1:
                return changed
    return varied


def _varied(settings: Sequence[Keys]) -> list[list[str]]:
    """For each setting, the keys in which one that is comparable differs from it."""
    names = dict.fromkeys(name for setting in settings for name in setting)
    values = defaultdict(set)
    for setting in settings:
        for name in names:
            values[name, _scope(name, setting)].add(repr(setting.get(name)))
    return [[name for name in names if len(values[name, _scope(name, each)]) > 1] for each in settings]


def _settings(runs: Sequence[Keys]) -> list[dict[str, Any]]:
    """The keys less those of the task and the seed. Null is the same as absent."""
    left_out = {"task", "seed", "task.repo", "task.description", "task.start"}
    for name in _OF_THE_TASK:
        if len({(run["task"], run.get(name)) for run in runs}) == len({run["task"] for run in runs}):
            left_out.add(name)
    no_patch = digest(_NO_PATCH)
    return [
        {name: value for name, value in run.items() if value is not None and name not in left_out}
        | ({} if run.get("task.start", no_patch) == no_patch else {"start": "patch"})
        for run in runs
    ]


def _scope(name: str, setting: Keys) -> tuple[object, ...]:
    """A key is compared only where it means the same, or each router would list what the others lack."""
    if name in _ALWAYS_SHOWN or setting["strategy"] == UNKNOWN:
        return setting["strategy"], setting["models"]
    # These say something only among the versions of one part.
    if name.startswith("code.") or re.fullmatch(r"agents\.[^.]+\._target_", name):
        return (name in setting,)
    parts = name.removesuffix("._target_").split(".")
    owners = [setting.get(".".join([*parts[:end], "_target_"])) for end in range(1, len(parts))]
    strategy = setting["strategy"] if name.startswith("strategy.") else None
    if name.startswith(("review.", "cascade.types.")):  # The ratchet has defaults of its own.
        strategy = setting["strategy"] == "ratchet"
    profile = setting.get("profile") if _SET_BY_A_PROFILE.fullmatch(name) else None
    return strategy, profile, setting["models"] if name.startswith(_SET_BY_THE_MODELS) else None, *owners


def _words(name: str, value: object) -> str:
    if name in _ALWAYS_SHOWN:
        return str(value)
    if name.endswith("._target_"):
        name, value = name.removesuffix("._target_"), str(value).rpartition(".")[2].lower()
    if name.startswith("code."):
        name = "code"
    if name == "prompts.templates":
        name, value = "prompts", str(value)[:6]
    if name == "plan.text":
        name, value = "plan", digest(value)[:6]
    name = _ROLES.get(name) or re.sub(r"^(strategy|models|agents)\.", "", name)
    return f"{name}={shortened(shown(value), _LONGEST)}"


def shortened(text: str, most: int) -> str:
    """`text` on one line of at most `most` characters. A hash of the whole keeps long ones apart."""
    line = " ".join(text.split())
    return line if len(line) <= most else f"{line[: most - 7]}...{digest(text)[:4]}"


def shown(value: object) -> str:
    """A key's value, as it would be typed."""
    if isinstance(value, list):
        return f"[{','.join(map(shown, value))}]"
    if isinstance(value, float):
        return f"{value:.10g}"
    return value if isinstance(value, str) else json.dumps(value)
