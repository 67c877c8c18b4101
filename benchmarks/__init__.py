"""The measurements of docs/benchmarks.md. Each is started with `python -m`."""

import os

# No figure may depend on the user's evo.yaml or .env. Processes that a benchmark starts inherit this.
os.environ["EVO_IGNORE_FILES"] = "1"
