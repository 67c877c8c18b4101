"""Filters of system calls: those that every confined run is refused, and those that the broker decides."""

from __future__ import annotations

import ctypes
import errno
import socket
import struct
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .linux import architecture, number, syscall

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16  # Offsets in struct seccomp_data.
_ALLOW, _ASK, _FAIL = 0x7FFF0000, 0x7FC00000, 0x50000
_REFUSE, _ABSENT = _FAIL | errno.EPERM, _FAIL | errno.ENOSYS
_SET_FILTER, _NEW_LISTENER, _UNINTERRUPTED = 1, 8, 32
_X32 = 0x40000000

_NEW_USER = 0x10000000
_TYPE_INTO_TERMINAL = 0x5412
_SET_OWNER_IOCTLS, _SET_OWNER_FCNTLS = (0x8901, 0x8902), (8, 15)
_ALL_OF_A_USER = 2

# The user's keyrings; memory that belongs to no process; and calls whose arguments a filter cannot see.
# Libraries do without each, as they must on an older kernel.
_LEFT_OUT = (
    *("add_key", "request_key", "keyctl"),
    *("shmget", "shmat", "shmctl", "semget", "semop", "semtimedop", "semctl"),
    *("msgget", "msgsnd", "msgrcv", "msgctl", "mq_open"),
    *("clone3", "io_uring_setup", "pidfd_send_signal"),
)
_AIMED_AT_A_PROCESS = (
    *("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo", "prlimit64"),
    *("sched_setaffinity", "sched_setscheduler", "sched_setparam", "sched_setattr"),
)


class Rule(NamedTuple):
    """Answers `call` with `action`: always, or when `test` holds between an argument and one of `values`."""

    call: str
    action: int
    argument: int = 0
    values: Sequence[int] = ()
    test: int = _IF_EQUAL


def restrict(spared: Sequence[int]) -> None:
    """Refuse what could undo the confinement or go round it, or disturb the processes and groups `spared`."""
    targets = [-1, *spared, *(-pid for pid in spared)]
    families = [socket.AF_UNIX, socket.AF_INET, socket.AF_INET6, socket.AF_NETLINK]
    rules = [
        *(Rule(call, _ABSENT) for call in _LEFT_OUT),
        *(Rule(call, _REFUSE, 0, targets) for call in _AIMED_AT_A_PROCESS),
        Rule("setpriority", _REFUSE, 1, spared),
        Rule("setpriority", _REFUSE, 0, [_ALL_OF_A_USER]),
        # A descriptor's owner is sent a signal whenever it is ready.
        Rule("fcntl", _REFUSE, 1, _SET_OWNER_FCNTLS),
        Rule("ioctl", _REFUSE, 1, [*_SET_OWNER_IOCTLS, _TYPE_INTO_TERMINAL]),
        Rule("unshare", _REFUSE, 0, [_NEW_USER], _IF_ANY_BIT),
        Rule("clone", _REFUSE, 0, [_NEW_USER], _IF_ANY_BIT),
        Rule("setns", _REFUSE),
        # Other families, such as a virtual machine's line to its host, belong to no network namespace.
        Rule("socket", _ALLOW, 0, families),
        Rule("socket", _FAIL | errno.EAFNOSUPPORT),
    ]
    _install(rules, 0)


def refer_sockets(network: bool) -> int:
    """Make the calls that name an address wait for a broker. Returns the descriptor that it listens on."""
    rules = [
        Rule("connect", _ASK),
        Rule("sendmsg", _ASK),
        Rule("sendto", _ASK, 5, [1], _IF_AT_LEAST),
    ]
    if not network:  # The resolver of the C library has no way round sendmmsg.
        rules += [Rule("socket", _ASK, 0, [socket.AF_INET, socket.AF_INET6]), Rule("sendmmsg", _ABSENT)]
    return _install(rules, _NEW_LISTENER | _UNINTERRUPTED)


def _install(rules: Iterable[Rule], flags: int) -> int:
    steps = [
        _step(_LOAD, _ARCHITECTURE),
        _step(_IF_EQUAL, architecture(), skip_if_true=1),
        _step(_RETURN, _ABSENT),
        _step(_LOAD, _NUMBER),
        _step(_IF_AT_LEAST, _X32, skip_if_false=1),
        _step(_RETURN, _ABSENT),
        *(step for rule in rules for step in _compile(rule)),
        _step(_RETURN, _ALLOW),
    ]
    program = ctypes.create_string_buffer(b"".join(steps))
    return syscall("seccomp", _SET_FILTER, flags, struct.pack("HP", len(steps), ctypes.addressof(program)))


def _compile(rule: Rule) -> list[bytes]:
    answer = _step(_RETURN, rule.action)
    body = [_step(_LOAD, _ARGUMENTS + 8 * rule.argument)] if rule.values else [answer]
    for value in rule.values:
        body += [_step(rule.test, value, skip_if_false=1), answer]
    return [_step(_LOAD, _NUMBER), _step(_IF_EQUAL, number(rule.call), skip_if_false=len(body)), *body]


def _step(operation: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", operation, skip_if_true, skip_if_false, value & 0xFFFFFFFF)
