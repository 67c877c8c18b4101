"""`evo grpc`: the service as evo.proto describes it. gRPC itself is an extra."""

import asyncio
from argparse import Namespace
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from evo.core.errors import InputError
from evo.experiment.plan import RUNS
from evo.serve.hangup import end_on_hangup
from evo.serve.secret import new_token
from evo.serve.service import Service

PROTO = Path(__file__).with_name("evo.proto")


def command(arguments: Namespace) -> int:
    """Serve until Ctrl-C."""
    if not (find_spec("grpc") and find_spec("grpc_tools")):
        raise InputError('evo grpc needs an extra. In a clone of evo, run: pip install ".[grpc]"')
    from evo.serve.grpc.server import serve

    end_on_hangup()
    with closing(Service(Path(RUNS), Path.cwd(), arguments.keys)) as service:
        asyncio.run(serve(service, PROTO, new_token(), arguments.port))
    return 0
