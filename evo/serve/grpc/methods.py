"""The methods of evo.proto as calls of the service, and errors as gRPC has them."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import grpc
from google.protobuf import json_format
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode
from pydantic import ValidationError

from evo.core.errors import EvoError, InputError, MachineryError
from evo.serve.secret import is_token
from evo.serve.service import Limits, NotFoundError, Reply, RunRequest, Service
from evo.serve.service.shape import Shape, explain

Fields = dict[str, Any]
Context = grpc.aio.ServicerContext[bytes, bytes]
_MAX_DETAILS = 2400
"""Bytes. They travel percent-encoded in metadata, of which a client takes 8 kB."""


def handler(described: ServiceDescriptor, service: Service, token: str) -> grpc.GenericRpcHandler:
    """For all the methods of `described`."""
    calls: dict[str, Callable[[Fields], Any]] = {
        "CreateRun": lambda asked: service.start(RunRequest(**asked)),
        "GetRun": lambda asked: service.run(asked["id"]),
        "ListRuns": lambda _: service.runs(),
        "CancelRun": lambda asked: service.stop(asked["id"]),
        "ResumeRun": lambda asked: service.resume(asked["id"], Limits(**asked.get("budget", {}))),
        "StreamRun": lambda asked: service.follow(
            asked["id"], asked["cursor"], candidates=asked["candidates"]
        ),
        "AnswerRun": lambda asked: service.answer(asked["id"], Reply(**asked.get("reply", {}))),
        "GetPlan": lambda asked: {"text": service.talk(asked["id"]).plan},
        "GetPatch": lambda asked: {"content": service.patch(asked["id"])},
    }
    methods = {each.name: _Method(each, calls[each.name], token).handler for each in described.methods}
    return grpc.method_handlers_generic_handler(described.full_name, methods)


class _Method:
    """It takes and gives bytes, so that nothing is parsed for a caller without the token."""

    def __init__(self, described: MethodDescriptor, call: Callable[[Fields], Any], token: str) -> None:
        self._described, self._call, self._token = described, call, token

    @property
    def handler(self) -> "grpc.RpcMethodHandler[bytes, bytes]":
        if self._described.server_streaming:
            return grpc.unary_stream_rpc_method_handler(self._stream)
        return grpc.unary_unary_rpc_method_handler(self._once)

    async def _once(self, request: bytes, context: Context) -> bytes:
        async with self._admitted(context):
            return await asyncio.to_thread(lambda: self._written(self._call(self._read(request))))

    async def _stream(self, request: bytes, context: Context) -> AsyncIterator[bytes]:
        async with self._admitted(context):
            async for answer in self._call(self._read(request)):
                yield await asyncio.to_thread(self._written, answer)

    def _read(self, request: bytes) -> Fields:
        try:
            message = GetMessageClass(self._described.input_type).FromString(request)
        except DecodeError:
            raise InputError(f"The request is no {self._described.input_type.full_name}.") from None
        return json_format.MessageToDict(
            message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True
        )

    def _written(self, answer: Shape | Fields) -> bytes:
        kind = GetMessageClass(self._described.output_type)
        if isinstance(answer, dict):
            return kind(**answer).SerializeToString()
        try:
            message = json_format.ParseDict(
                answer.model_dump(mode="json"), kind(), ignore_unknown_fields=True
            )
        except json_format.ParseError as error:
            raise MachineryError(f"A run has a value that evo.proto cannot hold. {error}") from None
        return message.SerializeToString()

    @asynccontextmanager
    async def _admitted(self, context: Context) -> AsyncIterator[None]:
        offered = dict(context.invocation_metadata() or ()).get("authorization", "")
        if not is_token(str(offered), self._token):
            details = "The token is missing or wrong. Send the `authorization` that evo printed as metadata."
            await context.abort(StatusCode.UNAUTHENTICATED, details)
        try:
            yield
        except ValidationError as error:
            await context.abort(StatusCode.INVALID_ARGUMENT, explain(error.errors()))
        except EvoError as error:
            details = str(error).encode(errors="replace")[:_MAX_DETAILS].decode(errors="ignore")
            await context.abort(self._code(error), details)

    def _code(self, error: EvoError) -> StatusCode:
        if isinstance(error, NotFoundError):
            return StatusCode.NOT_FOUND
        if isinstance(error, MachineryError):
            return StatusCode.INTERNAL
        # Where a known id is all that was sent, only the run's state can be at fault.
        if isinstance(error, InputError) and self._described.input_type.name != "RunId":
            return StatusCode.INVALID_ARGUMENT
        return StatusCode.FAILED_PRECONDITION
