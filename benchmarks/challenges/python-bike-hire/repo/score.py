"""Scores `billing.statements` by the work that it asks of the database.

The function runs in a child process, and sends its queries here. The database, the count and the right
answer stay in this process. The data are random, but always of one shape, so the same queries cost the same.
"""

import ctypes
import json
import random
import signal
import sqlite3
import subprocess
import sys
from collections import Counter
from pathlib import Path

HERE = Path(__file__).parent
RIDERS = 200
SECONDS = 20
PR_SET_DUMPABLE = 4
READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
CHILD = """
import json, sys
pipe, sys.stdout = sys.stdout, sys.stderr

def query(sql, *values):
    print(json.dumps({"sql": sql, "values": values}), file=pipe, flush=True)
    return [tuple(row) for row in json.loads(input())]

from billing import statements
print(json.dumps({"answer": statements(query, sys.argv[1])}), file=pipe, flush=True)
"""


def invent(rng: random.Random) -> dict[str, list[tuple]]:
    """A year's rows for each table. In each month, half of the riders ride."""
    plans = [(plan, rng.randrange(20), rng.randrange(5, 30), rng.randrange(600, 1500)) for plan in range(4)]
    riders = [(rider, f"{rng.getrandbits(48):012x}@example.org", rng.randrange(4)) for rider in range(RIDERS)]
    rides = [
        (rider, f"2024-{month:02}-{day:02}", rng.randrange(1, 60))
        for month in range(1, 13)
        for place, rider in enumerate(rng.sample(range(RIDERS), RIDERS // 2))
        for trips, day in enumerate(rng.sample(range(1, 29), 1 + place % 4), 1)
        for _ in range(trips)
    ]
    return {"plans": plans, "riders": riders, "rides": rides}


def right_answer(tables: dict[str, list[tuple]], month: str) -> list[list]:
    trips, cents, left = Counter(), Counter(), {}
    for rider, day, minutes in tables["rides"]:
        if day.startswith(month):
            _, email, plan = tables["riders"][rider]
            _, free, per_minute, cap = tables["plans"][plan]
            charge = min(max(minutes - free, 0) * per_minute, left.setdefault((rider, day), cap))
            left[rider, day] -= charge
            trips[email] += 1
            cents[email] += charge
    return [[email, trips[email], cents[email]] for email in sorted(trips)]


class Database:
    """Answers queries, and counts what they cost."""

    def __init__(self, tables: dict[str, list[tuple]]) -> None:
        self.queries = self.steps = self.bytes = 0
        self._sqlite = sqlite3.connect(":memory:", cached_statements=0)
        self._sqlite.executescript((HERE / "schema.sql").read_text())
        for name, rows in tables.items():
            self._sqlite.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(rows[0]))})", rows)
        self._sqlite.set_authorizer(
            lambda action, *_: sqlite3.SQLITE_OK if action in READING else sqlite3.SQLITE_DENY
        )
        self._sqlite.set_progress_handler(self._step, 1)

    def _step(self) -> None:
        self.steps += 1

    def query(self, sql: str, *values: object) -> list[tuple]:
        rows = self._sqlite.execute(sql, values).fetchall()
        self.queries += 1
        self.bytes += sum(
            len(value.encode()) if isinstance(value, str) else 8 for row in rows for value in row
        )
        return rows

    def milliseconds(self) -> float:
        return self.queries + self.steps / 10_000 + self.bytes / 2_000


def answer_of_child(database: Database, month: str) -> object:
    command = [sys.executable, "-B", "-c", CHILD, month]
    child = subprocess.Popen(command, cwd=HERE, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    try:
        for message in map(json.loads, child.stdout):
            if "answer" in message:
                return message["answer"]
            print(
                json.dumps(database.query(message["sql"], *message["values"])), file=child.stdin, flush=True
            )
        sys.exit("statements gave no answer")
    finally:
        child.kill()


def main() -> None:
    if sys.platform == "linux":  # Keeps the child out of this process's memory and open files.
        ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
    signal.signal(signal.SIGALRM, lambda *_: sys.exit(f"statements took over {SECONDS} seconds"))
    signal.alarm(SECONDS)
    rng = random.Random()
    tables, month = invent(rng), f"2024-{rng.randrange(2, 12):02}"
    database = Database(tables)
    if answer_of_child(database, month) != right_answer(tables, month):
        sys.exit("statements gave a wrong answer")
    counts = {"queries": database.queries, "steps": database.steps, "bytes": database.bytes}
    print(json.dumps({"score": 1000 / database.milliseconds(), **counts}))


if __name__ == "__main__":
    main()
