"""Bytecode for what sandboxes import from evo's own installation.

They cannot write there. So where the installer has compiled nothing, as uv by default does not, each of them
would compile pytest anew.
"""

import asyncio
import os
import sys
from importlib.util import find_spec
from pathlib import Path

from evo.evaluation.toolchain.interpreter import INSIDE
from evo.sandbox.environment import ordinary
from evo.sandbox.inside import FOLDER

_OWN = (INSIDE / "evo_pytest", FOLDER)
_SCRIPT = """\
import compileall, sys
for folder in sys.argv[2:]:
    compileall.compile_dir(folder, force=True)
sys.path.insert(0, sys.argv[1])
import evo_pytest.warm
"""


async def compile_ahead() -> None:
    """Have it written outside the sandbox, if it is missing and can be. None of the task's code runs."""
    pytest = find_spec("_pytest")
    modules = [module for folder in _OWN for module in folder.glob("*.py")]
    modules += [Path(pytest.origin).with_name("runner.py")] if pytest and pytest.origin else []
    if any(map(_is_due, modules)):
        env, nothing = ordinary() | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}, asyncio.subprocess.DEVNULL
        argv = [sys.executable, "-P", "-c", _SCRIPT, *map(str, [INSIDE, *_OWN])]
        process = await asyncio.create_subprocess_exec(
            *argv, env=env, cwd="/", stdin=nothing, stdout=nothing, stderr=nothing
        )
        await process.wait()


def _is_due(module: Path) -> bool:
    compiled = module.parent / "__pycache__" / f"{module.stem}.{sys.implementation.cache_tag}.pyc"
    is_current = os.path.exists(compiled) and compiled.stat().st_mtime >= module.stat().st_mtime  # noqa: PTH110
    return not is_current and os.access(module.parent, os.W_OK)
