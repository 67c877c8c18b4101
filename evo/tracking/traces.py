"""A journal as an OpenTelemetry trace. Nothing is loaded or sent until an endpoint is set."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from evo.journal import Journal
from evo.journal.records import Header

log = logging.getLogger(__name__)

PROTOCOL = "http/protobuf"
CONTENT = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"


@contextmanager
def traced(journal: Journal, header: Header, models: Iterable[object]) -> Iterator[None]:
    """Send what is journaled within the block as spans. Whatever goes wrong with that is one warning."""
    if not (receiver := _receiver()):
        yield
        return
    from evo.tracking.traces_genai import Conventions
    from evo.tracking.traces_otlp import Sender
    from evo.tracking.traces_spans import Spans

    content = _variable(CONTENT).lower() in ("true", "span_only", "span_and_event")
    sender = Sender(header.id, large=content)
    spans = Spans(header, Conventions(models, content=content), sender.put)
    journal.listen(spans)
    try:
        yield
    finally:
        sender.finish(spans.close())
        if sender.lost:
            log.warning(
                "The trace is not whole: %s did not get %d of %d spans. %s\nThe run's folder is whole.",
                *(receiver, sender.lost, sender.count, sender.cause),
            )


def _receiver() -> str | None:
    """The host and port that spans go to, if they are to be sent. The rest of an address may be secret."""
    name, address = _setting("ENDPOINT")
    exporters = {each.strip() for each in (_variable("OTEL_TRACES_EXPORTER") or "otlp").lower().split(",")}
    if not address or "none" in exporters or _variable("OTEL_SDK_DISABLED").lower() == "true":
        return None
    protocol_name, protocol = _setting("PROTOCOL")
    if "otlp" not in exporters:
        problem = "evo exports only by OTLP. Set OTEL_TRACES_EXPORTER to otlp, or to none."
    elif protocol.lower() not in ("", PROTOCOL):
        problem = (
            f"{protocol_name} is {protocol}, and evo speaks only {PROTOCOL}. "
            "Set it to that, and name the receiver's HTTP port, which is usually 4318."
        )
    elif host := _host(address):
        return host
    else:
        problem = f"{name} must be an address such as http://localhost:4318."
    log.warning("No trace is sent: %s", problem)
    return None


def _host(address: str) -> str | None:
    try:
        url = urlsplit(address)
        valid = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        return None
    return url.netloc.rpartition("@")[2] if valid else None


def _setting(key: str) -> tuple[str, str]:
    """The variable that holds for traces, and its value."""
    name = f"OTEL_EXPORTER_OTLP_TRACES_{key}"
    name = name if _variable(name) else f"OTEL_EXPORTER_OTLP_{key}"
    return name, _variable(name)


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()
