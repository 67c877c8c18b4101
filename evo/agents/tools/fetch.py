"""The tool that reads a page from one of the hosts that the user has listed."""

import asyncio
import re
from dataclasses import dataclass
from html.parser import HTMLParser
from itertools import filterfalse
from typing import TYPE_CHECKING

from evo.agents.tools.outcome import Outcome
from evo.core.errors import InputError, RefusedEditError
from evo.prompts.templating import blanked

if TYPE_CHECKING:
    import httpx

MAX_CHARACTERS, MAX_REDIRECTS, SECONDS = 2_000_000, 5, 30
_HOST = re.compile(r"(?P<any>\*\.)?(?P<name>[a-z0-9_-]+(?:\.[a-z0-9_-]+)*)(?::(?P<port>[0-9]{1,5}))?", re.I)
_UNSEEN = ("script", "style")
_BLOCKS = re.compile(r"p|div|br|li|tr|pre|dt|dd|h[1-6]|title|section")


@dataclass(frozen=True)
class Fetcher:
    """Each of `hosts` is `name`, `*.name` or `name:port`. With no port it allows the usual ones only."""

    hosts: tuple[str, ...]
    max_result: int
    seconds: float = SECONDS

    def check(self) -> None:
        """Raise `InputError` for an entry that could match nothing."""
        for host in filterfalse(_HOST.fullmatch, self.hosts):
            raise InputError(f"hosts cannot hold {host!r}. Write docs.python.org, *.python.org or host:8000.")

    async def fetch(self, url: str, start: int = 0) -> Outcome:
        """Read a web page as text, from its character `start` on."""
        import httpx

        try:
            async with asyncio.timeout(self.seconds):
                text = blanked(await self._follow(httpx.URL(url.strip())))
        except TimeoutError:
            raise RefusedEditError("The server took too long.") from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise RefusedEditError(f"That could not be fetched ({type(error).__name__}).") from None
        end = (start := max(start, 0)) + self.max_result - 50
        more = f"\n[There is more, from start={end}.]" if end < len(text) else ""
        return Outcome((text[start:end] or "There is no text there.") + more)

    async def _follow(self, url: "httpx.URL") -> str:
        import httpx

        for _ in range(MAX_REDIRECTS + 1):
            self._require_allowed(url)
            # A client for each hop, so that no cookie is passed on.
            async with httpx.AsyncClient(timeout=None) as client, client.stream("GET", url) as response:
                if not response.has_redirect_location:
                    return await _text(response)
                url = url.join(response.headers["location"])
        raise RefusedEditError(f"That redirects more than {MAX_REDIRECTS} times.")

    def _require_allowed(self, url: "httpx.URL") -> None:
        if url.scheme not in ("http", "https") or url.userinfo:
            raise RefusedEditError("Only http:// and https:// addresses are fetched, and none with a login.")
        name, usual = url.raw_host.decode().lower(), 443 if url.scheme == "https" else 80
        for entry in filter(None, map(_HOST.fullmatch, map(str.lower, self.hosts))):
            is_named = name.endswith(f".{entry['name']}") if entry["any"] else name == entry["name"]
            if is_named and (usual if url.port is None else url.port) == int(entry["port"] or usual):
                return
        raise RefusedEditError(f"{url.netloc.decode()} is not among the hosts: {', '.join(self.hosts)}.")


async def _text(response: "httpx.Response") -> str:
    if not response.is_success:
        raise RefusedEditError(f"The server answered {response.status_code}.")
    text = ""
    async for piece in response.aiter_text():
        if len(text := text + piece) > MAX_CHARACTERS:
            raise RefusedEditError(f"The page has over {MAX_CHARACTERS:,} characters.")
    if "\0" in text:
        raise RefusedEditError("That is not text.")
    is_html = "html" in response.headers.get("content-type", "").lower()
    return await asyncio.to_thread(_Words().of, text) if is_html else text


class _Words(HTMLParser):
    """The text of a page, with a line for each block."""

    def of(self, html: str) -> str:
        self._parts: list[str] = []
        self._seen = True
        try:
            self.feed(html)
            self.close()
        except AssertionError:  # Its word for a declaration that it does not know.
            return html
        lines = map(str.rstrip, "".join(self._parts).split("\n"))
        return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        self._seen = tag not in _UNSEEN

    def handle_endtag(self, tag: str) -> None:
        self._parts.append("\n" if _BLOCKS.fullmatch(tag) else " " if tag in ("td", "th") else "")
        self._seen = True

    def handle_data(self, data: str) -> None:
        self._parts.append(data if self._seen else "")
