"""Serving the methods on loopback."""

import asyncio
import signal
import tempfile
from pathlib import Path

import grpc
from google.protobuf.descriptor import ServiceDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool
from grpc_tools import protoc

from evo.core.errors import InputError, MachineryError
from evo.serve.grpc.methods import handler
from evo.serve.service import Service

_OPTIONS = (
    ("grpc.so_reuseport", 0),  # Or another process could listen on the same port, and be sent the token.
    ("grpc.max_receive_message_length", 2_000_000),
    ("grpc.max_send_message_length", 256_000_000),
)


async def serve(service: Service, proto: Path, token: str, port: int) -> None:
    """Until Ctrl-C. Port 0 is any free one."""
    if not 0 <= port < 2**16:  # gRPC would take the remainder.
        raise InputError(f"There is no port {port}. Name one up to 65535 with --port.")
    server = grpc.aio.server(handlers=[handler(_compiled(proto), service, token)], options=_OPTIONS)
    try:
        port = server.add_insecure_port(f"127.0.0.1:{port}")
    except RuntimeError:
        raise InputError(f"Cannot listen on port {port}. Name another with --port.") from None
    interrupted = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, interrupted.set)
    await server.start()
    print(f"address: 127.0.0.1:{port}\nauthorization: Bearer {token}\nproto: {proto}")
    print("Ctrl-C ends this, and stops the runs that were started here. They can be resumed.", flush=True)
    await interrupted.wait()
    await asyncio.to_thread(service.close)  # First, so that each stream can tell of its run's end.
    await server.stop(grace=2)


def _compiled(proto: Path) -> ServiceDescriptor:
    """Generated code would fit only some versions of protobuf."""
    included = Path(protoc.__file__).with_name("_proto")
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "descriptors")
        paths = [f"-I{proto.parent}", f"-I{included}"]
        if protoc.main(["protoc", *paths, "--include_imports", f"-o{out}", proto.name]):
            raise MachineryError(f"Cannot compile {proto}. Install evo again.")
        files = FileDescriptorSet.FromString(out.read_bytes()).file
    pool = DescriptorPool()
    for file in files:
        pool.Add(file)
    return pool.FindServiceByName("evo.v1.Runs")
