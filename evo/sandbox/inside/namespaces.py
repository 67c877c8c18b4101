"""The first line: a world of the server's own, with its own root, processes and network."""

from __future__ import annotations

import fcntl
import os
import re
import socket
import struct
from contextlib import suppress
from pathlib import Path

from . import DEVICES, TEMPORARY, Plan
from .linux import call, syscall

_NEW_MOUNTS, _NEW_IPC, _NEW_USER, _NEW_PID, _NEW_NET = 0x20000, 0x8000000, 0x10000000, 0x20000000, 0x40000000
_BIND, _RECURSIVE, _UNBINDABLE, _PRIVATE = 0x1000, 0x4000, 0x20000, 0x40000
_READ_ONLY, _NO_SUID, _NO_DEVICES = 1, 2, 4  # The same bits for mount and for mount_setattr.
_AT_CWD, _AT_RECURSIVE, _DETACH = -100, 0x8000, 2
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1

_OWN_MOUNTS = {
    "/dev": "hidden",
    "/dev/pts": "terminals",
    "/proc": "processes",
    **dict.fromkeys(DEVICES, "device"),
    **dict.fromkeys(TEMPORARY, "temporary"),
}
_OWN_LINKS = {
    "/dev/ptmx": "pts/ptmx",
    "/dev/fd": "/proc/self/fd",
    **{f"/dev/{name}": f"/proc/self/fd/{fd}" for fd, name in enumerate(["stdin", "stdout", "stderr"])},
}


def enter(network: bool) -> None:
    """Leave the host's namespaces, as the same user. The next child is the first process of the new ones."""
    user, group = os.geteuid(), os.getegid()
    call("unshare", _NEW_USER | _NEW_PID | _NEW_IPC | (0 if network else _NEW_NET))
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    if not network:
        with socket.socket() as handle:
            fcntl.ioctl(handle, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
        _tune("net/ipv4/tcp_max_tw_buckets", 0)  # A port that one run used is free for the next at once.


def furnish(plan: Plan) -> None:
    """In that first process: replace the root with one that holds the plan's view and nothing else."""
    # Unlike RLIMIT_NPROC, this binds root. Before Linux 6.14 it was one setting for the whole host.
    if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) >= (6, 14):
        _tune("kernel/pid_max", 2 * plan["limits"]["processes"] + 1024)
    call("unshare", _NEW_MOUNTS)
    _mount("", Path("/"), flags=_RECURSIVE | _PRIVATE)
    stage = Path(plan["private"], "stage")
    stage.mkdir()
    _mount("tmpfs", stage, "tmpfs", options="mode=755")
    _mount("", stage, flags=_UNBINDABLE)

    mounts = _mounts(plan)
    for path, access in mounts.items():
        _place(path, stage / path[1:], access, plan["limits"]["disk_mb"])
    for path, target in {**plan["view"]["links"], **_OWN_LINKS}.items():
        link = stage / path[1:]
        if not link.is_symlink():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(target)
    for path in ["/", *(path for path, access in mounts.items() if access == "hidden")]:
        _restrict(stage / path[1:], _READ_ONLY | _NO_DEVICES)

    os.chdir(stage)
    syscall("pivot_root", b".", b".")
    call("umount2", b".", _DETACH)
    os.chdir("/")


def _mounts(plan: Plan) -> dict[str, str]:
    """What to mount where, parents first."""
    mounts = {**plan["view"]["access"], **_OWN_MOUNTS}
    # The folders on the way to a mount in /tmp must not be writable, as they are kept between runs.
    for path in map(Path, [*mounts, *plan["view"]["links"]]):
        for parent in path.parents:
            if str(parent.parent) in TEMPORARY:
                mounts.setdefault(str(parent), "hidden")
    return dict(sorted(mounts.items()))


def _place(path: str, target: Path, access: str, disk_mb: int) -> None:
    is_folder = path in _OWN_MOUNTS.keys() - DEVICES or Path(path).is_dir()
    if not target.exists():
        (target if is_folder else target.parent).mkdir(parents=True, exist_ok=True)
        if not is_folder:
            target.touch()
    if access == "processes":
        _mount("proc", target, "proc", _READ_ONLY | _NO_SUID | _NO_DEVICES)
    elif access == "terminals":
        _mount("devpts", target, "devpts", options="newinstance,ptmxmode=666")
    elif access == "temporary":
        _mount("tmpfs", target, "tmpfs", _NO_SUID | _NO_DEVICES, f"size={disk_mb + 1}m")
    elif access == "hidden" and is_folder:
        _mount("tmpfs", target, "tmpfs", options="mode=755")
    else:  # A hidden file is covered by a device, on a mount that refuses devices.
        _mount(os.devnull if access == "hidden" else path, target, flags=_BIND | _RECURSIVE)
        refused = {"write": _NO_DEVICES, "device": _READ_ONLY}.get(access, _READ_ONLY | _NO_DEVICES)
        _restrict(target, refused | _NO_SUID, _AT_RECURSIVE)


def _mount(source: str, target: Path, system: str = "", flags: int = 0, options: str = "") -> None:
    call("mount", os.fsencode(source), bytes(target), system.encode(), flags, options.encode())


def _restrict(target: Path, attributes: int, flags: int = 0) -> None:
    change = struct.pack("4Q", attributes, 0, 0, 0)
    syscall("mount_setattr", _AT_CWD, bytes(target), flags, change, len(change))


def _tune(setting: str, value: int) -> None:
    with suppress(OSError):  # Containers often make these read-only, and no promise rests on them.
        Path("/proc/sys", setting).write_text(str(value))
