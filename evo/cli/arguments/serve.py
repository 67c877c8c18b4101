"""The arguments of the servers."""

import argparse

_KEYS = "keys of `evo run` for each run that it starts"
_PORT = "by default any free one"


def add(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add the web page, and the servers for other programs."""
    ui = commands.add_parser("ui", help="watch, compare and start runs in a browser")
    ui.add_argument("path", nargs="?", metavar="PATH", help="a run, or a folder of runs; by default runs")
    ui.add_argument("keys", nargs="*", default=[], metavar="KEY=VALUE", help=_KEYS)
    ui.add_argument("--port", type=int, default=0, metavar="N", help=_PORT)
    ui.set_defaults(do="evo.cli.ui:ui")

    for name, purpose in {
        "mcp": "serve runs to an MCP client, on standard input and output",
        "acp": "be the agent of an editor such as Zed, on standard input and output",
        "grpc": "serve runs by gRPC",
    }.items():
        server = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        server.add_argument("keys", nargs="*", metavar="KEY=VALUE", help=_KEYS)
        if name == "grpc":
            server.add_argument("--port", type=int, default=0, metavar="N", help=_PORT)
        server.set_defaults(do=f"evo.serve.{name}:command")
