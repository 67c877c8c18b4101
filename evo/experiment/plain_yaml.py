"""YAML as people write it: a command or a name stays the text that was typed, whatever it looks like."""

from itertools import count
from pathlib import Path
from typing import Any

import yaml

from evo.core.errors import InputError
from evo.experiment.overrides import TEXT_KEYS

MAX_VALUES, MAX_DEPTH = 20_000, 20
_TEXT_BENEATH = {"name", "command", "replies", "env", "files"}
_NULL, _MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"
_TYPED = {f"tag:yaml.org,2002:{name}" for name in ("bool", "int", "float")}


def parse(text: str, file: Path) -> dict[str, Any]:
    """The keys and values of `text`, which is that of `file`."""
    try:
        reader = _Reader(text)
        root = reader.get_single_node()
        keys = None if root is None else reader.value(root, ())
    except (yaml.YAMLError, RecursionError, ValueError, KeyError) as error:
        problem = str(error).replace('"<unicode string>"', file.name)
        raise InputError(f"{file} is not valid YAML: {problem}") from None
    if not isinstance(keys, dict | None):
        raise InputError(f"{file} must hold keys and values, such as `test: pytest -q`.")
    return keys or {}


class _Reader(yaml.SafeLoader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._values = count()

    def value(self, node: yaml.Node, path: tuple[str, ...]) -> Any:
        # A few lines of aliases can stand for billions of values, or for a loop.
        if next(self._values) > MAX_VALUES or len(path) > MAX_DEPTH:
            raise yaml.YAMLError(f"it is over the limit of {MAX_VALUES:,} values in {MAX_DEPTH} levels.")
        if isinstance(node, yaml.SequenceNode):
            return [self.value(each, (*path, "")) for each in node.value]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, path)
        key = ".".join(path)
        is_text = key in TEXT_KEYS or _TEXT_BENEATH.intersection(key.split("."))
        if node.tag == _NULL or (node.tag in _TYPED and not is_text):
            return self.construct_object(node)
        return node.value

    def _mapping(self, node: yaml.MappingNode, path: tuple[str, ...]) -> dict[str, Any]:
        inherited: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, each in node.value:
            line = f"line {key.start_mark.line + 1}"
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.YAMLError(f"{line} needs quotes around what stands in brackets or braces.")
            if key.value in own:
                raise yaml.YAMLError(f"{line} gives the key '{key.value}' again. Keep one.")
            if key.tag == _MERGE:
                for source in each.value if isinstance(each, yaml.SequenceNode) else [each]:
                    inherited = dict(self.value(source, path) or {}) | inherited
            else:
                own[key.value] = self.value(each, (*path, key.value))
        return inherited | own
