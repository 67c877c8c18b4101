"""The web page and its REST API."""

from evo.serve.web.server import WebServer

__all__ = ["WebServer"]
