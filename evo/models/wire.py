"""One HTTP exchange, watched from below litellm, whose own errors blur what happened."""

import asyncio
import functools
import json
import re
import textwrap
from collections.abc import Mapping
from typing import Any

import httpx

from evo.core.errors import InputError, ProviderError, TransientError
from evo.core.model import Reply, Usage
from evo.models import failures, replies

MAX_BYTES = 16 * 2**20
_CONNECT_SECONDS = 30

_tls = functools.cache(httpx.create_ssl_context)


class Wire(httpx.AsyncClient):
    """The client of a single call. If the exchange fails, `outcome` says what that means.

    `fields` are laid over the JSON that litellm wrote.

    A connection of its own costs a call one handshake. In return none goes stale, so a drop always means
    that the server had the request, and none outlives its event loop.
    """

    def __init__(
        self, model: str, key_variable: str, seconds: float, worst_case: Usage, fields: Mapping[str, object]
    ) -> None:
        try:
            super().__init__(verify=_tls())
        except OSError as error:
            raise InputError(f"Cannot load the trusted certificates: {error}. Check SSL_CERT_FILE.") from None
        except (ValueError, ImportError, httpx.InvalidURL):  # Their words may hold the proxy's password.
            raise InputError(
                "Cannot use the proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY. Give an http:// address, or a "
                "socks5:// one and install socksio. Check NO_PROXY too."
            ) from None
        self.outcome: Reply | ProviderError | None = None
        self.answer: str | None = None
        """The body of a successful response."""
        self._model = model
        self._key_variable = key_variable
        self._seconds = seconds
        self._worst_case = worst_case
        self._fields = fields
        self._keys: list[str] = []

    async def send(self, request: httpx.Request, **_: Any) -> httpx.Response:
        """Return a successful response, read in full. Raise in every other case."""
        if self._fields:
            del request.headers["content-length"]
            body = json.loads(request.content) | self._fields
            request = httpx.Request(request.method, request.url, headers=request.headers, json=body)
        secret = re.compile("authorization|key")
        self._keys = [value.split(" ")[-1] for name, value in request.headers.items() if secret.search(name)]
        result = self.outcome or await self._attempt(request)
        if isinstance(result, httpx.Response):
            self.answer = result.text
            return result
        self.outcome = result
        raise ProviderError("The exchange failed.")

    def quote(self, words: object) -> str:
        """Someone else's words as one short sentence, without the key."""
        text = str(words)
        for key in filter(None, self._keys):
            text = text.replace(key, "[key]")
        text = "".join(character if character.isprintable() else " " for character in text[:2000])
        return textwrap.shorten(text, 240, placeholder=" …").rstrip(".") + "."

    async def _attempt(self, request: httpx.Request) -> httpx.Response | Reply | ProviderError:
        server = f"{self._model} at {request.url.netloc.decode()}"
        request.extensions["timeout"] = {"connect": min(self._seconds / 2, _CONNECT_SECONDS)}
        try:
            async with asyncio.timeout(self._seconds):
                response = await self._exchange(request)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            said = f"Cannot reach {server}: {self.quote(str(error) or 'no answer')}"
            if "CERTIFICATE_VERIFY_FAILED" in said:
                return ProviderError(f"{said} Set SSL_CERT_FILE to the certificate that signed the server's.")
            return TransientError(f"{said} Check that it is up, and models.api_base.")
        except TimeoutError:
            return TransientError(f"{server} timed out after {self._seconds:g} s.", maybe_billed=True)
        except httpx.RequestError as error:
            said = f"The connection to {server} broke: {self.quote(str(error) or 'reset')}"
            return TransientError(said, maybe_billed=True)
        if response is None:
            return Reply("", self._worst_case, replies.TOO_LONG, confirmed=False)
        if response.is_success:
            return response
        said = f"{server} answered {response.status_code}: {self.quote(_message(response))}"
        return failures.meaning(
            response.status_code, response.headers, response.text, said=said, key_variable=self._key_variable
        )

    async def _exchange(self, request: httpx.Request) -> httpx.Response | None:
        response = await super().send(request, stream=True)
        body = bytearray()
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > MAX_BYTES:
                return None
        response.headers.pop("content-encoding", None)
        return httpx.Response(
            response.status_code, headers=response.headers, content=bytes(body), request=request
        )


def _message(response: httpx.Response) -> str:
    try:
        return str(response.json()["error"]["message"])
    except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError):
        return response.text or response.reason_phrase
