"""Serving the application on loopback."""

import socket
from contextlib import suppress

import uvicorn
from fastapi import APIRouter

from evo.core.errors import InputError
from evo.serve.service import Service
from evo.serve.web import runs, workspaces
from evo.serve.web.app import make_app


class _Uvicorn(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """uvicorn would wait for each response, and a stream lasts as long as its run."""
        for connection in list(self.server_state.connections):
            connection.transport.close()
        await super().shutdown(sockets)


class WebServer:
    """It listens from the moment that it is made. Port 0 is any free one."""

    def __init__(self, service: Service, token: str, port: int, *more: APIRouter) -> None:
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except (OSError, OverflowError) as error:
            raise InputError(f"Cannot listen on port {port}: {error}. Name another with --port.") from None
        self.port: int = self._socket.getsockname()[1]
        self.address = f"http://127.0.0.1:{self.port}/?token={token}"
        app = make_app(token, runs.reading(service), runs.acting(service), workspaces.routes(service), *more)
        # At this level there is no access log, whose addresses would hold the token.
        config = uvicorn.Config(app, ws="none", log_level="warning", timeout_graceful_shutdown=3)
        self._server = _Uvicorn(config)

    def run(self) -> None:
        """Serve until Ctrl-C or `stop`."""
        with self._socket, suppress(KeyboardInterrupt):
            self._server.run([self._socket])

    def stop(self) -> None:
        """From another thread."""
        self._server.should_exit = True
