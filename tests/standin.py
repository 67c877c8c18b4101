"""A stand-in provider on loopback that speaks OpenAI's chat completions."""

import contextlib
import json
import socket
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

Json = dict[str, Any]


@dataclass(frozen=True)
class Response:
    """Anything but a plain completion. A completion with status 200 is billed, even if it never arrives."""

    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    body: Json | str | None = None
    """Sent as it is, in place of a completion or of an error that says `text`, and not billed."""
    text: str | None = ""
    calls: Sequence[tuple[str, Json | str]] = ()
    """Function calls: each one's name and arguments. A string is sent as it is."""
    finish_reason: str = "stop"
    usage: Json | None = None
    """OpenAI's `usage` object; `{}` reports none. By default a token is four characters."""
    delay: float = 0
    drop: bool = False
    """Close the connection in place of answering."""


class StandIn(ThreadingHTTPServer):
    """`with StandIn(answer) as server:` serves at `server.url`. `answer` is called from many threads.

    `requests`, `headers` (with lower-case names) and `paths` hold what came in, in order of arrival.
    `billed` is the input and the output tokens charged in all.
    """

    request_queue_size = 1024

    def __init__(self, answer: Callable[[Json], str | Response]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/v1"
        self.requests: list[Json] = []
        self.headers: list[dict[str, str]] = []
        self.paths: list[str] = []
        self.billed = (0, 0)
        self.connections: set[socket.socket] = set()
        self._answer = answer
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self.shutdown()
        self.server_close()
        for connection in self.connections.copy():
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def respond(self, path: str, headers: dict[str, str], request: Json) -> tuple[Response, Json | str]:
        """Record a request, and work out its response and that response's body."""
        with self._lock:
            self.requests.append(request)
            self.headers.append(headers)
            self.paths.append(path)
        answer = self._answer(request)
        response = Response(text=answer) if isinstance(answer, str) else answer
        if response.body is not None:
            body = response.body
        elif response.status == 200:
            body = self._completion(request, response)
        else:
            body = {"error": {"message": response.text or f"status {response.status}"}}
        self._closing.wait(response.delay)
        return response, body

    def _completion(self, request: Json, response: Response) -> Json:
        usage = _plausible_usage(request, response.text or "") if response.usage is None else response.usage
        read, written = usage.get("prompt_tokens", 0), usage.get("completion_tokens", 0)
        with self._lock:
            self.billed = (self.billed[0] + read, self.billed[1] + written)
        message: Json = {"role": "assistant", "content": response.text}
        reason = response.finish_reason
        if response.calls:
            message |= {"content": response.text or None, "tool_calls": _tool_calls(request, response)}
            reason = "tool_calls" if reason == "stop" else reason
        return {
            "id": "chatcmpl-standin",
            "object": "chat.completion",
            "created": 0,
            "model": request.get("model"),
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        } | ({"usage": {"total_tokens": read + written} | usage} if usage else {})


def _tool_calls(request: Json, response: Response) -> list[Json]:
    return [
        {
            "id": f"call_{len(request['messages'])}_{index}",
            "type": "function",
            "function": {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)},
        }
        for index, (name, given) in enumerate(response.calls)
    ]


def _plausible_usage(request: Json, text: str) -> Json:
    prompt = sum(len(str(message["content"])) for message in request["messages"])
    limit = request.get("max_tokens") or request.get("max_completion_tokens") or len(text)
    return {"prompt_tokens": prompt // 4 + 1, "completion_tokens": min(len(text) // 4 + 1, limit)}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: StandIn

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        try:
            with contextlib.suppress(ConnectionError):  # The client timed out, or was killed.
                super().handle()
        finally:
            self.server.connections.discard(self.connection)

    def do_POST(self) -> None:
        length = int(self.headers["Content-Length"])
        if len(sent := self.rfile.read(length)) < length:
            raise ConnectionAbortedError
        headers = {name.lower(): value for name, value in self.headers.items()}
        response, body = self.server.respond(self.path, headers, json.loads(sent))
        if response.drop:
            raise ConnectionAbortedError
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(response.status)
        usual = {"Content-Type": "application/json", "Content-Length": str(len(data))}
        for name, value in {**usual, **response.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_: object) -> None:
        pass
