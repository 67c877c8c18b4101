"""A stand-in for a container engine, with a client and a daemon. Killing the client leaves its work running.

The work gets nothing of the client's environment or descriptors, and a PID namespace of its own. The
repository is mounted at another path, and neither it nor evo can be found at their own. It needs `unshare`.
"""

import json
import os
import socket
import socketserver
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress

_ENTER = [
    *("unshare", "--map-root-user", "--mount", "--pid", "--fork", "sh", "-ec"),
    'mount --bind "$1" "$2"; mount -t tmpfs none "$1"; mount -t tmpfs none "$3"; cd "$2"; shift 3; exec "$@"',
    "sh",
]


@contextmanager
def engine(address, mount, hide, env):
    """Gives the `through` command, and a list of the environments that its clients have had."""
    clients = []

    class Call(socketserver.BaseRequestHandler):
        def handle(self):
            message, (out, err), *_ = socket.recv_fds(self.request, 2**17, 2)
            (repo, _, *command), client = json.loads(message)
            clients.append(client)
            how = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": err, "env": env}
            work = subprocess.run([*_ENTER, repo, mount, hide, *command], check=False, **how)
            os.close(out)
            os.close(err)
            with suppress(BrokenPipeError):
                self.request.send(bytes([work.returncode % 256]))

    with socketserver.ThreadingUnixStreamServer(str(address), Call) as daemon:
        threading.Thread(target=daemon.serve_forever, args=[0.05]).start()
        try:
            yield f"{sys.executable} -IS {__file__} {address} {{repo}} {{scratch}}", clients
        finally:
            daemon.shutdown()


if __name__ == "__main__":
    with socket.socket(socket.AF_UNIX) as line:
        line.connect(sys.argv[1])
        socket.send_fds(line, [json.dumps([sys.argv[2:], dict(os.environ)]).encode()], [1, 2])
        sys.exit(line.recv(1)[0])
