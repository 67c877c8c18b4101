"""The interpreter's own settings, for as long as a run lasts."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

YOUNG_OBJECTS = 20_000
"""Between collections. At the usual 700, the collector keeps walking all that litellm and MLflow hold."""
SWITCH_SECONDS = 0.0005
"""While a thread imports a library, the event loop waits this long after each system call: usually 5 ms."""


@contextmanager
def tuned() -> Iterator[None]:
    """Rarer garbage collections and quicker thread switches, until the block ends."""
    thresholds, interval = gc.get_threshold(), sys.getswitchinterval()
    gc.set_threshold(thresholds[0] and max(thresholds[0], YOUNG_OBJECTS))
    sys.setswitchinterval(min(interval, SWITCH_SECONDS))
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        sys.setswitchinterval(interval)
