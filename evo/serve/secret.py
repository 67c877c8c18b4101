"""The secret that a server asks of every caller."""

import hmac
import os
import re
import secrets

from evo.core.errors import InputError
from evo.serve.service.launcher import TOKEN_VARIABLE


def new_token() -> str:
    """That in EVO_TOKEN, or else a random one."""
    token = os.environ.get(TOKEN_VARIABLE) or secrets.token_urlsafe(24)
    if not re.fullmatch(r"[A-Za-z0-9_-]{16,256}", token):
        raise InputError(f"{TOKEN_VARIABLE} must be 16 to 256 letters, digits, - or _. Or leave it unset.")
    return token


def is_token(offered: str, token: str) -> bool:
    """Whether `offered` is `token`, with or without "Bearer" before it."""
    scheme, _, rest = offered.partition(" ")
    offered = rest.strip() if scheme.lower() == "bearer" else offered
    return hmac.compare_digest(offered.encode("utf-8", "replace"), token.encode())
