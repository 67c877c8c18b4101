"""evo.yaml and the profile, in their places among Hydra's config files."""

import logging
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_repository import IConfigRepository
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.config_store import ConfigStore
from hydra.core.default_element import ResultDefault
from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import DictConfig, OmegaConf

from evo.core.errors import InputError, did_you_mean
from evo.core.paths import resolved
from evo.experiment.evo_yaml import GROUPS, OF_THE_TASK, EvoYaml
from evo.experiment.overrides import escaped
from evo.experiment.settings import Config, flatten
from evo.repo import bundled_tasks

log = logging.getLogger(__name__)

_PLACES = ("evo_yaml_under_profile", "evo_yaml_over_profile")
"""In the `defaults` of config.yaml. A file that names a profile stands over it, or its keys would be lost."""
_OPEN = re.compile(r"agents\..*|models\.\w+\.\w+\..*|review\.weights\.")
"""Beneath these, the names are the user's own."""


class LayeredLoader(ConfigLoaderImpl):
    """Hydra's loader, with `files`, the weakest first. Their values are never interpolated."""

    def __init__(self, search_path: ConfigSearchPath, files: Sequence[EvoYaml]) -> None:
        super().__init__(search_path)
        self.files = list(files)
        self._typed: Config = {}
        self._told: set[str] = set()

    def load_configuration(
        self, config_name: str | None, overrides: list[str], *more: Any, **options: Any
    ) -> DictConfig:
        self._typed = _values(overrides) if self.files else {}
        for name in [
            *(file.choices.get("strategy") for file in self.files),
            _values(overrides).get("strategy"),
        ]:
            if isinstance(name, str) and "." in name:
                ConfigStore.instance().store(name, {"_target_": name}, group="strategy")
        with self._choosing():
            return super().load_configuration(config_name, overrides, *more, **options)

    def is_own_task(self, overrides: Sequence[str]) -> bool:
        """Whether the task that `overrides` name, if any, is that of the project's file."""
        return not self.files or _is_own(self.files[-1], _values(overrides))

    def _sides(self) -> tuple[list[EvoYaml], list[EvoYaml]]:
        naming = [index for index, file in enumerate(self.files) if "profile" in file.choices]
        split = naming[-1] if naming and "profile" not in self._typed else len(self.files)
        return self.files[:split], self.files[split:]

    @contextmanager
    def _choosing(self) -> Iterator[None]:
        """While Hydra composes, each place holds the presets that its files name."""
        store = ConfigStore.instance()
        for place, files, groups in zip(_PLACES, self._sides(), (GROUPS[:-1], GROUPS), strict=True):
            chosen = {
                group: name for file in files for group, name in file.choices.items() if group in groups
            }
            store.store(place, {"defaults": [{f"override /{group}": chosen[group]} for group in chosen]})
        try:
            yield
        finally:
            for place in _PLACES:
                del store.repo[f"{place}.yaml"]

    def _compose_config_from_defaults_list(
        self, defaults: list[ResultDefault], repo: IConfigRepository
    ) -> DictConfig:
        compose, names = super()._compose_config_from_defaults_list, [each.config_path for each in defaults]
        if not set(_PLACES) <= set(names):  # A primary config of the user's own, which leaves evo's out.
            return compose(defaults, repo)
        first, second = map(names.index, _PLACES)
        config = compose(defaults[:first], repo)
        profile, experiment = (
            compose(defaults[first + 1 : second], repo),
            compose(defaults[second + 1 :], repo),
        )
        stronger = _plain(experiment) | self._typed
        under, over = self._sides()
        for file in under:
            self._apply(file, config, names, stronger)
        _apply_profile(profile, config)
        for file in over:
            self._apply(file, config, names, stronger)
        config.merge_with(experiment)
        return config

    def _apply(self, file: EvoYaml, config: DictConfig, loaded: list[str | None], stronger: Config) -> None:
        """Lay `file` over `config`, less what it gives for a task or a preset that is not the present one."""
        weaker = self.files[: self.files.index(file) + 1]
        meant = {group: name for each in weaker for group, name in each.choices.items()}
        for key, value in file.keys.items():
            if key in GROUPS:
                value = {name: each for name, each in value.items() if name != "preset"}
                if not value or (key in meant and f"{key}/{meant[key]}" not in loaded):
                    continue
            elif key in OF_THE_TASK and not _is_own(file, stronger):
                continue
            for unknown in _merge(config, {key: value}, "", opened="." in (meant.get(key) or "")):
                hint = did_you_mean(unknown, {*known_keys(config), *GROUPS, *map(str, config)} - {"hydra"})
                if key in meant or key not in GROUPS or not self._may_differ(file, stronger):
                    preset = f" If it is another preset's, name that with {key}.preset." * (key in GROUPS)
                    raise InputError(f"{file.path}: {unknown} is not a known key. {hint}{preset}")
                if unknown not in self._told:
                    self._told.add(unknown)
                    log.warning(
                        "%s: %s is left out, as the chosen %s has no such key.", file.path, unknown, key
                    )

    def _may_differ(self, file: EvoYaml, stronger: Config) -> bool:
        """Whether something over `file` chooses presets, which need not be those that its keys are for."""
        later = self.files[self.files.index(file) + 1 :]
        return any(each.choices for each in later) or not stronger.keys().isdisjoint([*GROUPS, "experiment"])


def known_keys(config: DictConfig) -> list[str]:
    """The dotted keys to offer in place of a mistyped one."""
    return [key for key in flatten(_plain(config)) if not re.search(r"^hydra\.|_target_$", key)]


def _merge(node: DictConfig, values: Config, prefix: str, *, opened: bool = False) -> list[str]:
    """Set `values` in `node`, and return the keys that it lacks."""
    unknown: list[str] = []
    for key, value in values.items():
        present = dict(node.items_ex(resolve=False))
        old, is_section = present.get(key), isinstance(value, dict)
        is_whole = is_section and not value.keys().isdisjoint(["_target_", "kind"])
        is_bare_heading = not prefix and value is None and isinstance(old, DictConfig)
        if key not in present and not (_OPEN.fullmatch(prefix) or (prefix and (opened or is_whole))):
            unknown += flatten({key: value or None}, prefix)
        elif isinstance(old, DictConfig) and is_section and not is_whole:
            unknown += _merge(old, value, f"{prefix}{key}.", opened=opened)
        elif not is_bare_heading:
            node[key] = _literal(value)
    return unknown


def _literal(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _literal(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_literal, value))
    return escaped(value) if isinstance(value, str) else value


def _apply_profile(profile: DictConfig, config: DictConfig) -> None:
    """Beside plain keys, a profile has `relative` changes, for those keys beneath it that have a value."""
    relative = profile.pop("relative", None) or {}
    for key, factor in relative.get("times", {}).items():
        if isinstance(value := OmegaConf.select(config, key), int):
            OmegaConf.update(config, key, math.ceil(value * factor))
    for key, swaps in relative.get("swap", {}).items():
        if isinstance(value := OmegaConf.select(config, key), str) and value in swaps:
            OmegaConf.update(config, key, swaps[value])
    config.merge_with(profile)


def _is_own(file: EvoYaml, stronger: Config) -> bool:
    if (task := stronger.get("task")) is None:
        return not stronger.get("suite")
    own, task = str(file.keys.get("task")), str(task)
    return task == own or (task not in bundled_tasks() and resolved(task) == resolved(own))


def _values(overrides: Sequence[str]) -> Config:
    """The values of the overrides that choose a preset or a task. Parsing the others would only take time."""
    keys = (*GROUPS, "experiment", "task", "suite")
    choosing = [each for each in overrides if each.lstrip("+").partition("=")[0] in keys]
    return {each.key_or_group: each.value() for each in OverridesParser.create().parse_overrides(choosing)}


def _plain(config: DictConfig) -> Any:
    return OmegaConf.to_container(config)
