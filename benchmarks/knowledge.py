"""How long `knowledge=DIR` takes, and how often it finds the page that answers a question.

    python -m benchmarks.knowledge /usr/share/cmake-3.25/Help [STORE ...]

The documents are CMake's manual: the pages that the questions ask about, and others drawn at random. The
questions and their pages are model-labelled, and most questions avoid the name of their command.
"""

import argparse
import os
import random
import shutil
import tempfile
import threading
import time
from pathlib import Path

from evo.core.candidate import digest
from evo.knowledge import Retrieval, read_documents
from evo.knowledge.splitting import split
from evo.knowledge.step import retrieve

QUESTIONS = {
    "add_compile_definitions": "Define a preprocessor macro for all sources in this directory",
    "add_custom_command": "Run a code generator that produces a source file during the build",
    "add_dependencies": "Make sure that one target is built before another",
    "add_executable": "Build a program from these source files",
    "add_subdirectory": "Process the CMakeLists.txt of a child folder",
    "add_test": "Register a check for ctest to run",
    "break": "Leave a loop early",
    "cmake_host_system_information": "How many processor cores and how much memory does this machine have?",
    "cmake_minimum_required": "Stop with an error if the user's CMake is too old",
    "cmake_parse_arguments": "Give my own function keyword parameters",
    "configure_file": "Fill in the placeholders of a header template with the values of variables",
    "ctest_submit": "Send test results to a dashboard server",
    "enable_language": "Turn on Fortran support later in the project",
    "execute_process": "Run a shell command while configuring and capture its output",
    "file": "Download something from a URL and check its hash",
    "find_library": "Locate a shared object on the system to link against",
    "find_package": "Use a third-party dependency that is installed, in at least some version",
    "foreach": "Repeat some commands for every item of a list",
    "get_filename_component": "Get the extension or the directory of a path",
    "include_guard": "Keep a module from being processed twice",
    "install": "Copy the headers and libraries into the prefix after the build",
    "list": "Remove the duplicates from a sequence of values",
    "mark_as_advanced": "Hide a cache entry from ordinary users of the GUI",
    "math": "Add two numbers",
    "message": "Print a warning for the user",
    "option": "Offer the user a switch that is on or off",
    "source_group": "Arrange files into folders in Visual Studio",
    "string": "Convert text to upper case",
    "target_precompile_headers": "Speed up compilation by processing common includes only once",
    "try_compile": "Check whether a snippet of code builds with this compiler",
}


def measure(folder: Path, store: str) -> str:
    def ask(question: str) -> list[str]:
        found = retrieve(read_documents(str(folder)), Retrieval(store), [question], threading.Event())
        return [each.path for each in found.passages]

    seconds = []
    for _ in ("first", "second"):
        began, used = time.perf_counter(), time.process_time()
        ask("Warm up")
        seconds.append(f"{time.perf_counter() - began:.1f} s ({time.process_time() - used:.1f} s of CPU)")
    found = {f"command/{name}.rst": ask(question) for name, question in QUESTIONS.items()}
    first = sum(paths[0] == page for page, paths in found.items())
    shown = sum(page in paths for page, paths in found.items())
    return f"{' | '.join(seconds)} | {first} | {shown} | {digest(found)[:6]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manual", type=Path)
    parser.add_argument("stores", nargs="*", default=["embedded"])
    arguments = parser.parse_args()
    asked = [Path("command", f"{name}.rst") for name in QUESTIONS]
    others = sorted(
        {each.relative_to(arguments.manual) for each in arguments.manual.rglob("*.rst")} - {*asked}
    )
    random.Random(0).shuffle(others)
    # The download and the imports are not what is measured.
    import qdrant_client  # noqa: F401

    from evo.knowledge.embedding import Embedder

    Embedder(Retrieval())
    print("documents | MB | passages | store | first run | second run | first | shown | hash of the results")
    for count in (100, 1000):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["XDG_CACHE_HOME"], folder = scratch, Path(scratch, "docs")
            for path in [*asked, *others][:count]:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(arguments.manual / path, folder / path)
            files = read_documents(str(folder)).files
            passages = sum(len(list(split(*each))) for each in files.items())
            size = f"{count} | {sum(map(len, files.values())) / 1e6:.1f} | {passages}"
            for store in arguments.stores:
                print(f"{size} | {store.partition(':')[0]} | {measure(folder, store)}", flush=True)


if __name__ == "__main__":
    main()
