"""`evo tasks`. Each action returns its exit status."""

from argparse import Namespace

from evo.cli.terminal import console
from evo.repo import bundled_tasks, load_task


def show(_: Namespace) -> int:
    """`evo tasks list`."""
    for name in bundled_tasks():
        console.print(f"{name:<22}{load_task(name).goal.partition(chr(10))[0].lstrip('# ')}")
    return 0
