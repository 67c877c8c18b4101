"""The kinds of edit that the engine knows. Importing a module adds its templates."""

from importlib import import_module
from pkgutil import iter_modules

from evo.mutations.template import TEMPLATES

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

__all__ = ["TEMPLATES"]
