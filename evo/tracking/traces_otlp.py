"""Spans on their way to an OTLP receiver, from a thread of their own, so that it never holds up a run.

The SDK's batch processor cannot say how many spans it has lost, and waits long for a dead receiver.
"""

import logging
import threading
from collections import deque
from contextvars import ContextVar
from importlib import metadata

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import SERVICE_NAME, Resource
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.trace.export import SpanExportResult
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import SpanContext, SpanKind, Status, StatusCode, TraceFlags

from evo.core.candidate import printable
from evo.tracking.traces_genai import OPERATION
from evo.tracking.traces_spans import ERROR, Span

PERIOD = 1.0
"""Seconds between batches."""
PATIENCE = 3.0
"""At a run's end, the seconds that the receiver has to take each batch."""
BATCH, LARGE_BATCH = 256, 16
BACKLOG = 64
"""So many batches can wait."""

_REMEDY = "Check the receiver and the OTEL_EXPORTER_OTLP_* variables."
_sending: ContextVar["Sender | None"] = ContextVar("sending", default=None)


def _overhear(record: logging.LogRecord) -> bool:
    """The exporter logs each failure, and may quote a header. Other users of it keep their logs."""
    if sender := _sending.get():
        for each in record.args or ():
            if isinstance(each, Exception):
                sender.cause = f"Sending failed with {type(each).__name__}. {_REMEDY}"
            elif isinstance(each, int):
                sender.cause = f"It answered with status {each}. {_REMEDY}"
    return sender is None


for _module in (OTLPSpanExporter.__module__, "opentelemetry.util.re"):
    logging.getLogger(_module).addFilter(_overhear)


class Sender:
    """Sends the spans of one trace, whose id is in hex. `large` ones hold prompts, and go few at a time."""

    def __init__(self, trace: str, *, large: bool) -> None:
        self.count = self._sent = 0
        self.cause = f"It was too slow, or did not answer. {_REMEDY}"
        """Why spans were lost, if they were."""
        self._trace = int(trace, 16)
        self._batch = LARGE_BATCH if large else BATCH
        self._waiting: deque[Span] = deque(maxlen=self._batch * BACKLOG)
        self._over = threading.Event()
        self._exporter: OTLPSpanExporter | None = None
        self._thread = threading.Thread(target=self._work, name="evo-traces", daemon=True)
        self._thread.start()

    @property
    def lost(self) -> int:
        """How many of the `count` spans the receiver has not taken."""
        return self.count - self._sent

    def put(self, span: Span) -> None:
        """It never waits. If the backlog is full, the oldest span is lost."""
        self.count += 1
        self._waiting.append(span)

    def finish(self, last: Span | None) -> None:
        """Send the rest, for as long as the receiver keeps taking it."""
        if last:
            self.put(last)
        self._over.set()
        before = -1
        while self._thread.is_alive() and self._sent > before:
            before = self._sent
            self._thread.join(PATIENCE)
        self._waiting.clear()
        if self._exporter:
            self._exporter.shutdown()  # type: ignore[no-untyped-call]

    def _work(self) -> None:
        _sending.set(self)
        try:
            self._exporter = exporter = OTLPSpanExporter()
            resource, scope = _resource(), InstrumentationScope("evo", metadata.version("evo-search"))
            over = False
            while not over:
                over = self._over.wait(PERIOD)
                while batch := [self._readable(each, resource, scope) for each in self._next()]:
                    if exporter.export(batch) is SpanExportResult.SUCCESS:
                        self._sent += len(batch)
        except Exception as error:  # The SDK raises what it likes for a bad setting.
            self.cause = f"The exporter failed with {type(error).__name__}. Check the OTEL_* variables."

    def _next(self) -> list[Span]:
        return [self._waiting.popleft() for _ in range(min(self._batch, len(self._waiting)))]

    def _readable(self, span: Span, resource: Resource, scope: InstrumentationScope) -> ReadableSpan:
        found = span.attributes
        return ReadableSpan(
            printable(span.name),
            self._context(span.id),
            self._context(span.parent) if span.parent else None,
            resource,
            {
                printable(key): printable(value) if isinstance(value, str) else value
                for key, value in found.items()
                if value is not None
            },
            kind=SpanKind.CLIENT if found.get(OPERATION) == "chat" else SpanKind.INTERNAL,
            status=Status(StatusCode.ERROR if found.get(ERROR) else StatusCode.UNSET),
            start_time=span.start,
            end_time=span.end,
            instrumentation_scope=scope,
        )

    def _context(self, span: int) -> SpanContext:
        return SpanContext(self._trace, span, is_remote=False, trace_flags=TraceFlags(TraceFlags.SAMPLED))


def _resource() -> Resource:
    found = Resource.create()
    unnamed = str(found.attributes[SERVICE_NAME]).startswith("unknown_service")
    return found.merge(Resource({SERVICE_NAME: "evo"})) if unnamed else found
