import pytest

from evo.sandbox import Limits
from tests.sandbox.boxes import every_kind, run, run_code

pytestmark = every_kind

SMALL = Limits(memory_mb=100, disk_mb=8, output_mb=1, processes=16)
PRELUDE = "import os, sys, tempfile, threading, time\nMB = 1 << 20\n"

# Each asks for a few times its limit and no more. Those that sleep have to be caught in the act.
GREEDY = {
    "one allocation": ("memory", "data = b'x' * 150 * MB"),
    "many allocations": ("memory", "os.fork(); os.fork(); data = b'x' * 40 * MB; time.sleep(30)"),
    "one file": ("disk", "open('big', 'wb').write(bytes(64 * MB))"),
    "many files": ("disk", "for n in range(64): open(f'f{n}', 'wb').write(bytes(MB)); time.sleep(0.01)"),
    "empty files": ("disk", "for n in range(9000): tempfile.NamedTemporaryFile(delete=False)"),
    "nameless files": (
        "disk",
        "files = [tempfile.TemporaryFile() for _ in range(8)]\n"
        "for file in files: file.write(bytes(4 * MB))\ntime.sleep(30)",
    ),
    "stdout": ("output", "for _ in range(64): print('x' * MB)"),
    "stderr": ("output", "for _ in range(64): print('x' * MB, file=sys.stderr)"),
    "forks": ("processes", "for _ in range(5): os.fork()\ntime.sleep(30)"),
    "threads": ("processes", "for _ in range(32): threading.Thread(target=time.sleep, args=[30]).start()"),
}


@pytest.mark.parametrize("name", GREEDY)
def test_a_greedy_run_is_ended_and_the_limit_named(make_box, name):
    limit, code = GREEDY[name]
    box = make_box(limits=SMALL)
    finished = run_code(box, PRELUDE + code)
    assert finished.exceeded == limit
    assert finished.status != 0
    assert len(finished.output) <= 3 << 20
    assert run(box, "echo", "next").output == "next\n"


def test_the_kernel_refuses_what_is_far_over_the_limit(make_box):
    code = "import mmap; mmap.mmap(-1, 2 << 30, mmap.MAP_PRIVATE)"  # Never touched, so it costs nothing.
    assert "Cannot allocate memory" in run_code(make_box(limits=SMALL), code).output


def test_shared_pages_and_older_files_do_not_count(make_box, write):
    for n in range(4):
        write(f"root/old{n}", "x" * (4 << 20))
    code = """
data = b'x' * 40 * MB
open('new', 'wb').write(bytes(4 * MB))
os.fork(); os.fork()
time.sleep(0.3)
"""
    finished = run_code(make_box(limits=SMALL), PRELUDE + code)
    assert (finished.status, finished.exceeded) == (0, None)
