"""Prints what evo needs to know of an interpreter, and where it finds the modules named as arguments."""

from __future__ import annotations

import json
import site
import sys
from configparser import ConfigParser
from importlib.util import find_spec
from pathlib import Path


def _origin(name: str) -> str | None:
    spec = None if name in sys.modules else find_spec(name)
    return spec.origin if spec and spec.has_location else None


def _plugins() -> dict[str, str]:
    """The distribution of each pytest plug-in. `importlib.metadata` would take several times as long."""
    found = {}
    for file in (file for entry in sys.path for file in Path(entry).glob("*-info/entry_points.txt")):
        text = file.read_text(errors="replace")
        if "[pytest11]" in text:
            groups = ConfigParser(delimiters="=", strict=False, interpolation=None)
            groups.optionxform = str  # type: ignore[assignment,method-assign]
            groups.read_string(text)
            found.update(dict.fromkeys(groups["pytest11"], file.parent.name.partition("-")[0].lower()))
    return found


if __name__ == "__main__":
    sys.path[:] = [entry for entry in sys.path if Path(entry) != Path(__file__).parent]
    survey = {
        "prefixes": [sys.prefix, sys.base_prefix, sys.exec_prefix, sys.base_exec_prefix],
        "path": sys.path,
        "user_base": site.USER_BASE if site.USER_SITE in sys.path else None,
        "origins": {name: _origin(name) for name in sys.argv[1:]},
        "plugins": _plugins(),
    }
    print(json.dumps(survey))
