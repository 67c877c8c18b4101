"""The base of all that the service takes and gives."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict


def _legible(text: object) -> object:
    """Files and models give text that UTF-8 cannot hold, and every protocol here needs UTF-8."""
    return text.encode("utf-8", "replace").decode() if isinstance(text, str) and not text.isascii() else text


Text = Annotated[str, BeforeValidator(_legible)]
"""What a user, a model or a test wrote."""


class Shape(BaseModel):
    """An answer. It takes from a journal's record the fields that it has."""

    model_config = ConfigDict(frozen=True, from_attributes=True, use_attribute_docstrings=True)


class Request(Shape):
    """Something asked for. A field that it does not have is refused."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


def explain(errors: Iterable[Mapping[str, Any]]) -> str:
    """pydantic's errors about a request, in a line that does not repeat the request."""
    lines = [f"{'.'.join(map(str, each['loc']))[:80] or 'the request'}: {each['msg']}." for each in errors]
    return " ".join(lines[:5])
