"""Who gets in: a caller with the token, who names this machine, and is no other site's page."""

import re

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evo.serve.secret import is_token

ASSETS = "/assets"
"""The page's scripts and styles. They hold no data, and a script's imports can carry no token."""
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?")
"""With any port, since a tunnel may have another."""
_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
}


class Guard:
    """There is no cookie, which a browser would send to every other port of this machine too."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        is_asset = scope["path"].startswith(f"{ASSETS}/")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = {"cache-control": "no-cache" if is_asset else "no-store"}
                MutableHeaders(scope=message).update(_HEADERS | caching)
            await send(message)

        app = self._refusal(HTTPConnection(scope), is_asset) or self._app
        return await app(scope, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection, is_asset: bool) -> Response | None:
        host = request.headers.get("host", "").lower()
        if not _LOOPBACK.fullmatch(host):
            return JSONResponse({"detail": "This server answers only as 127.0.0.1 or localhost."}, 403)
        if request.headers.get("origin", own := f"http://{host}") != own:
            return JSONResponse({"detail": "This server does not answer other sites' pages."}, 403)
        offered = request.headers.get("authorization") or request.query_params.get("token", "")
        if not (is_asset or is_token(offered, self._token)):
            detail = "The token is missing or wrong. Use the address that evo printed, which carries it."
            challenge = {"www-authenticate": "Bearer"}
            if request.scope["path"] == "/":  # A person reads this one.
                return PlainTextResponse(detail, 401, challenge)
            return JSONResponse({"detail": detail}, 401, challenge)
        return None
