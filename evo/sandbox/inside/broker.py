"""Stands in for a private network where there are no namespaces: a run may reach only its own sockets."""

from __future__ import annotations

import errno
import fcntl
import os
import socket
import stat
import struct
import sys
from contextlib import suppress
from ipaddress import IPv6Address, ip_address
from pathlib import Path

from . import Plan
from .linux import call, number
from .processes import descendants, open_files

_RECEIVE, _RESPOND, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40182103
_NOTICE = "QI4xi12x6Q"  # struct seccomp_notif: its id, the thread, the call and its arguments.
_GO_AHEAD = 1
_LONGEST_ADDRESS = 128
_LISTENING = "0A"


class Broker:
    """Decides the calls that `seccomp.refer_sockets` sends to `listener`."""

    def __init__(self, listener: int, plan: Plan) -> None:
        self.listener = listener
        self._network = plan["network"]
        self._writable = [path for path, access in plan["view"]["access"].items() if access == "write"]

    def decide(self) -> None:
        """Answer the call that is waiting."""
        with suppress(FileNotFoundError, InterruptedError):  # The caller was interrupted, or has ended.
            received = fcntl.ioctl(self.listener, _RECEIVE, bytes(struct.calcsize(_NOTICE)))
            notice, thread, called, *args = struct.unpack(_NOTICE, received)
            try:
                if called == number("socket"):
                    response = (self._make_socket(notice, *args[:3]), 0, 0)
                else:
                    response = (0, 0, _GO_AHEAD)
                    self._check(thread, args[0], _address(thread, called, args))
            except (OSError, ValueError, OverflowError, struct.error) as refusal:
                response = (0, -(getattr(refusal, "errno", None) or errno.EINVAL), 0)
            fcntl.ioctl(self.listener, _RESPOND, struct.pack("QqiI", notice, *response))

    def _make_socket(self, notice: int, family: int, kind: int, protocol: int) -> int:
        """Hand over a socket that is tied to loopback, which takes a capability to undo."""
        made = call("socket", family, kind, protocol)
        try:
            call("setsockopt", made, socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo", 2)
            handover = struct.pack("Q4I", notice, 0, made, 0, kind & socket.SOCK_CLOEXEC)
            return call("ioctl", self.listener, _ADD_DESCRIPTOR, handover)
        finally:
            os.close(made)

    def _check(self, thread: int, descriptor: int, address: bytes) -> None:
        family = int.from_bytes(address[:2], sys.byteorder)
        if not address or family == socket.AF_NETLINK:
            return
        if family == socket.AF_UNIX:
            if not self._is_own_unix(thread, os.fsdecode(address[2:])):
                raise OSError(errno.EACCES, "not the run's own socket")
        elif not self._network:
            if not _is_loopback(family, address):
                raise OSError(errno.ENETUNREACH, "not loopback")
            protocol = os.getxattr(f"/proc/{thread}/fd/{descriptor}", "system.sockprotoname")[:3]
            if not _are_own(_bound_to(protocol.decode().lower(), int.from_bytes(address[2:4], "big"))):
                raise OSError(errno.ECONNREFUSED, "not the run's own port")

    def _is_own_unix(self, thread: int, name: str) -> bool:
        if name.startswith("\0"):
            rows = _table("unix", columns=8)
            return _are_own({row[6] for row in rows if row[7:] == [name.replace("\0", "@")]} - {"0"})
        path = Path(os.path.realpath(Path(f"/proc/{thread}/cwd", name.partition("\0")[0])))
        return any(map(path.is_relative_to, self._writable))


def _address(thread: int, called: int, args: list[int]) -> bytes:
    """The `sockaddr` that a call names; empty where it uses a socket that is connected already."""
    with Path(f"/proc/{thread}/mem").open("rb", 0) as memory:
        if called == number("sendmsg"):
            pointer, size = struct.unpack("QI", os.pread(memory.fileno(), 12, args[1]))
        else:
            pointer, size = args[1:3] if called == number("connect") else args[4:6]
        return (
            os.pread(memory.fileno(), min(size & 0xFFFFFFFF, _LONGEST_ADDRESS), pointer) if pointer else b""
        )


def _is_loopback(family: int, address: bytes) -> bool:
    host = ip_address(address[8:24] if family == socket.AF_INET6 else address[4:8])
    if isinstance(host, IPv6Address):
        host = host.ipv4_mapped or host
    return host.is_loopback or host.is_unspecified


def _bound_to(protocol: str, port: int) -> set[str]:
    """The inodes of the sockets, anyone's, that receive on `port`."""
    rows = [*_table(protocol), *_table(f"{protocol}6")]
    receiving = (row for row in rows if protocol == "udp" or row[3] == _LISTENING)
    return {row[9] for row in receiving if row[1].endswith(f":{port:04X}")}


def _table(name: str, columns: int = 0) -> list[list[str]]:
    with suppress(FileNotFoundError):
        lines = os.fsdecode(Path("/proc/net", name).read_bytes()).split("\n")[1:-1]
        return [line.split(maxsplit=columns - 1) for line in lines]
    return []


def _are_own(inodes: set[str]) -> bool:
    held = (file for process in descendants() for file in open_files(process.pid))
    return bool(inodes) and inodes <= {str(file.st_ino) for file in held if stat.S_ISSOCK(file.st_mode)}
