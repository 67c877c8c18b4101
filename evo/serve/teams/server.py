"""The process in the background: the web page, and the foreman."""

import signal
import sys
import threading
from contextlib import closing
from pathlib import Path

from filelock import FileLock, Timeout

from evo.core.errors import EvoError
from evo.experiment.files import write_whole
from evo.experiment.plan import RUNS
from evo.serve.secret import new_token
from evo.serve.teams.foreman import Foreman
from evo.serve.teams.presence import ADDRESS, LOCK, place
from evo.serve.teams.service import TeamService
from evo.serve.web import WebServer, teams


def serve(port: int) -> None:
    """Until no team is at work, or SIGTERM. The page also has the runs of the working folder."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    lock = FileLock(place(LOCK), timeout=1, thread_local=False)
    with lock, closing(TeamService(Path(RUNS), Path.cwd())) as service:
        server = WebServer(service, new_token(), port, teams.routes(service))
        write_whole(place(ADDRESS), server.address.encode(), mode=0o600)

        def leave() -> None:
            place(ADDRESS).unlink(missing_ok=True)
            lock.release()
            server.stop()

        foreman = Foreman(service, leave)
        (thread := threading.Thread(target=foreman.work, daemon=True)).start()
        try:
            server.run()
        finally:
            foreman.dismissed.set()
            thread.join()


if __name__ == "__main__":
    try:
        serve(int(sys.argv[1]))
    except Timeout:
        sys.exit("Another is starting or ending. Type the command again.")
    except EvoError as error:
        sys.exit(str(error))
