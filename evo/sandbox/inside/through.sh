#!/bin/sh
# Usage: through.sh RUN SECONDS COMMAND...
# Runs COMMAND on the far side of a container engine, where killing the engine's client would not reach it.
# It ends when evo deletes RUN/lease or, if evo was killed, after SECONDS.
run=$1
[ -e "$run/lease" ] && command -v setsid >/dev/null || { echo "Found no {scratch}, or no setsid." >&2; exit 125; }
: >"$run/started"

# The command stays in the foreground, because a shell makes its background jobs deaf to SIGINT.
exec 3>&2 2>/dev/null
setsid sh -c '
    run=$1 left=$2
    shift 2
    (while [ -e "$run/lease" ] && [ $((left -= 1)) -ge 0 ]; do sleep 1; done; kill -s KILL 0) >/dev/null 3>&- &
    (exec "$@" 2>&3 3>&-)
    echo $? >"$run/status"
    kill -s KILL 0
' sh "$@"

# evo could not delete what the container's root has made. It gets the owner of evo's own folder, as seen here.
set -- $(ls -nd "$run")
find . "${run%/*}" -xdev ! -user "$3" -exec chown -h "$3:$4" {} +
: >"$run/ended"
exit "$(cat "$run/status" || echo 137)"
