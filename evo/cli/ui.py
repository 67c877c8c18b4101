"""`evo ui`."""

import re
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from evo.cli.terminal import console, harmless
from evo.core.errors import InputError
from evo.core.paths import expanded
from evo.experiment.plan import RUNS
from evo.serve.hangup import end_on_hangup
from evo.serve.secret import new_token
from evo.serve.teams import TeamService
from evo.serve.web import WebServer, teams


def ui(arguments: Namespace) -> int:
    """Serve the page until Ctrl-C."""
    path, keys = arguments.path, arguments.keys
    if path and re.match(r"\+*[\w.]+=", path) and not Path(path).exists():
        path, keys = None, [path, *keys]
    root = expanded(path or RUNS)
    if path and not root.is_dir():
        raise InputError(f"There is no folder {root}. Name a run's folder, or a folder of runs.")
    end_on_hangup()
    with closing(TeamService(root, Path.cwd(), keys)) as service:
        server = WebServer(service, new_token(), arguments.port, teams.routes(service))
        console.print(harmless(f"The runs in {root} are at {server.address}"))
        console.print("Ctrl-C ends this, and stops the runs that you start there. They can be resumed.")
        server.run()
    return 0
