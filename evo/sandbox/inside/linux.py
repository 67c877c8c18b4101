"""The system calls that Python does not wrap."""

from __future__ import annotations

import ctypes
import os
import struct

libc = ctypes.CDLL(None, use_errno=True)

SET_DUMPABLE = 4
SET_CHILD_SUBREAPER = 36
_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION_3 = 0x20080522

_ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
# The number of each call on each of those, in that order.
_NUMBERS = {
    "add_key": (248, 217), "clone": (56, 220), "clone3": (435, 435), "connect": (42, 203),
    "fcntl": (72, 25), "io_uring_setup": (425, 425), "ioctl": (16, 29), "keyctl": (250, 219),
    "kill": (62, 129), "landlock_add_rule": (445, 445), "landlock_create_ruleset": (444, 444),
    "landlock_restrict_self": (446, 446), "mount_setattr": (442, 442), "mq_open": (240, 180),
    "msgctl": (71, 187), "msgget": (68, 186), "msgrcv": (70, 188), "msgsnd": (69, 189),
    "pidfd_send_signal": (424, 424), "pivot_root": (155, 41), "prlimit64": (302, 261),
    "request_key": (249, 218), "rt_sigqueueinfo": (129, 138), "rt_tgsigqueueinfo": (297, 240),
    "sched_setaffinity": (203, 122), "sched_setattr": (314, 274), "sched_setparam": (142, 118),
    "sched_setscheduler": (144, 119), "seccomp": (317, 277), "semctl": (66, 191), "semget": (64, 190),
    "semop": (65, 193), "semtimedop": (220, 192), "sendmmsg": (307, 269), "sendmsg": (46, 211),
    "sendto": (44, 206), "setns": (308, 268), "setpriority": (141, 140), "shmat": (30, 196),
    "shmctl": (31, 195), "shmget": (29, 194), "socket": (41, 198), "tgkill": (234, 131),
    "tkill": (200, 130), "unshare": (272, 97),
}  # fmt: skip


def architecture() -> int:
    """This machine's architecture, as seccomp names it."""
    machine = os.uname().machine
    if machine not in _ARCHITECTURES:
        raise NotImplementedError(f"There is no sandbox for {machine}.")
    return _ARCHITECTURES[machine]


def number(name: str) -> int:
    """The number of a system call on this machine."""
    return _NUMBERS[name][list(_ARCHITECTURES.values()).index(architecture())]


def syscall(name: str, *args: int | bytes | None) -> int:
    """Make a system call that the C library may not know, and raise `OSError` if it fails."""
    return call("syscall", number(name), *args, name=name)


def call(function: str, *args: int | bytes | None, name: str = "") -> int:
    """Call a function of the C library, and raise `OSError` if it fails."""
    result: int = getattr(libc, function)(*(ctypes.c_long(a) if isinstance(a, int) else a for a in args))
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"{name or function}: {os.strerror(code)}")
    return result


def prctl(option: int, value: int) -> None:
    """Set an attribute of this process."""
    call("prctl", option, value, 0, 0, 0)


def drop_privileges() -> None:
    """Give up every capability for good: no program gains one again, not even for root."""
    prctl(_SET_NO_NEW_PRIVS, 1)
    call("capset", struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))
