"""What a provider's refusal means. Providers share few codes, so their words count too."""

import contextlib
import math
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

from evo.core.errors import ProviderError, TransientError
from evo.core.model import Reply
from evo.models import replies

_NO_ROOM = re.compile(
    r"context.(length|window|size|limit)|(prompt|input) is too long|input token count|request too large"
    r"|maximum model length|maximum prompt length|`inputs` tokens",
    re.IGNORECASE,
)
_FILTERED = re.compile(r"content.(filter|policy|management)|usage policy", re.IGNORECASE)
# Gemini words a minute's limit as "exceeded your current quota" too, so that phrase decides nothing.
_NO_QUOTA = re.compile(
    r"insufficient.(quota|balance|credit)|credit balance|credits are depleted|hard.limit"
    r"|spend(ing)?.(limit|cap)|API usage limits|PerDay|limit: 0\b",
    re.IGNORECASE,
)
_WRONG_KEY = re.compile(r"API_KEY_INVALID|(invalid|incorrect).api.key", re.IGNORECASE)
_NO_MODEL = re.compile(r"model.not.found|(unknown|invalid|not a valid) model", re.IGNORECASE)
_NO_TOOLS = re.compile(r"not support (tools|function)|tool.call.parser|--jinja", re.IGNORECASE)
_GATEWAY_TIMEOUTS = (504, 524)


def meaning(
    status: int, headers: Mapping[str, str], body: str, *, said: str, key_variable: str
) -> Reply | ProviderError:
    """A reply with a problem if only this prompt is at fault, else the error, which begins with `said`."""
    if status == 402 or (status < 500 and _NO_QUOTA.search(body)):
        return ProviderError(f"{said} The quota is used up: add credit, or wait until it is renewed.")
    if status == 413 or (status in (400, 422, 429, 500) and _NO_ROOM.search(body)):
        return Reply("", problem=replies.NO_ROOM)
    if _NO_TOOLS.search(body):  # llama.cpp's server says so with status 500.
        return ProviderError(f"{said} It takes no function calls. Give that agent calling=markers.")
    if status in (408, 409, 425, 429) or status >= 500:
        wait = retry_after(headers, body)
        return TransientError(said, retry_after=wait, maybe_billed=status in _GATEWAY_TIMEOUTS)
    if status == 400 and _FILTERED.search(body):
        return Reply("", problem=replies.FILTERED)
    return ProviderError(f"{said} {_remedy(status, body, key_variable)}")


def _remedy(status: int, body: str, key_variable: str) -> str:
    if status in (401, 403) or _WRONG_KEY.search(body):
        return f"Set {key_variable} to a key that may use this model."
    if status == 404 or _NO_MODEL.search(body):
        return "Check models.fast.name, models.strong.name, and models.api_base, which often ends in /v1."
    if status < 400 or status == 405:
        return "Check models.api_base."
    return "Check the tier's max_tokens, temperature and reasoning_effort."


def retry_after(headers: Mapping[str, str], body: str) -> float | None:
    """The seconds that a provider asks us to wait. Gemini says it in the body."""
    stated = headers.get("retry-after", "")
    with contextlib.suppress(ValueError, OverflowError):
        stated = str(parsedate_to_datetime(stated).timestamp() - time.time())
    in_body = re.search(r'"retryDelay":\s*"([\d.]+)s"', body)
    waits = ((headers.get("retry-after-ms", ""), 1000), (stated, 1), (in_body[1] if in_body else "", 1))
    for text, per_second in waits:
        with contextlib.suppress(ValueError):
            if math.isfinite(wait := float(text)):
                return max(wait / per_second, 0)
    return None
