"""The manual's examples, run as they are written, by evo as a user gets it: from a wheel, with no extra."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.docs.manual import ROOT, blocks, commands

pytestmark = pytest.mark.external
_NOT_HERE = re.compile(r"make |curl |.*(models=(anthropic|openai)|models\.api_base|mlflow)")
"""Commands that CI itself runs, or that need a key or another server. test_reference.py checks their keys."""
_GIT = {
    f"GIT_{role}_{part}": "ada@example.org" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")
}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The environment of a shell in which the wheel, built from the sdist, is installed."""
    folder = tmp_path_factory.mktemp("installed")
    uv = shutil.which("uv", path=os.pathsep.join([os.environ["PATH"], str(ROOT / ".uv/bin")]))

    def call(*arguments):
        subprocess.run([uv, "--quiet", *arguments], cwd=ROOT, check=True)

    call("build", "--out-dir", folder)
    call("venv", "--seed", "--python", sys.executable, folder / "venv")
    call("export", "--frozen", "--no-hashes", "--no-emit-project", "-o", folder / "pins.txt")
    call("pip", "install", "--python", folder / "venv", "-c", folder / "pins.txt", *folder.glob("*.whl"))
    return {"PATH": f"{folder}/venv/bin{os.pathsep}{os.environ['PATH']}", "MPLBACKEND": "agg", **_GIT}


class Reader:
    """Follows pages from top to bottom. A block that begins with a file's name in a comment is that file."""

    def __init__(self, installed):
        self.env, self.folder = os.environ | installed, Path.cwd()

    def follow(self, name):
        page = blocks(ROOT / name)
        script = ""
        for language, text in page:
            if named := re.match(r"# ([\w/-]+\.\w+)\n", text):
                Path(named[1]).parent.mkdir(exist_ok=True)
                Path(named[1]).write_text(text)
            elif language == "python":
                script += text
            elif language == "sh" and "_API_KEY" not in text:
                for line in commands(text):
                    self.type(line)
        self.folder = Path.cwd()
        subprocess.run(["python", "-c", f"import evo\n{script}"], env=self.env, check=True)

    def type(self, line):
        options = {"cwd": self.folder, "env": self.env, "stdin": subprocess.DEVNULL, "shell": True}
        if line.startswith("cd "):
            self.folder /= line[3:]
        elif line.startswith("evo ui"):
            any_port = re.sub(r"--port \d+", "--port 0", line)
            with subprocess.Popen(f"exec {any_port}", stdout=subprocess.PIPE, text=True, **options) as server:
                try:
                    address = re.search(r"http://\S+", server.stdout.readline())[0]
                    for path in ("", "assets/views/run.js", "api/runs"):
                        httpx.get(address.replace("?", f"{path}?"), trust_env=False).raise_for_status()
                finally:
                    server.terminate()
        elif not _NOT_HERE.match(line):
            subprocess.run(line, check=True, **options)


def result(pattern):
    (file,) = Path().glob(f"{pattern}/result.json")
    return json.loads(file.read_text())


def test_the_tutorial_and_the_pages_on_its_results(installed):
    reader = Reader(installed)
    reader.follow("docs/tutorial.md")
    assert result("runs/python-multi-fault-*")["hidden_passed"] is True
    assert Path("mlflow.db").exists()
    assert Path("fitness.pdf").read_bytes().startswith(b"%PDF")
    assert "amount += price" in Path("shop/cart.py").read_text()

    (first,), swept = Path("runs").glob("python-multi-fault-*"), Path("runs/my-sweep").glob("*-refine-*")
    for name, run in zip(("NAME", "before", "after"), (first, *swept), strict=True):
        Path("runs", name).symlink_to(run.resolve())
    for name in ("python", "plots", "reports", "leaderboards", "runs", "web"):
        reader.follow(f"docs/{name}.md")
    assert Path("runs/my-sweep/report/settings.csv").exists()
    reader.follow("README.md")
    reader.type("evo run experiment=archive --cfg job")
    reader.type("evo run task=typescript-feature budget.candidates=0 tracking=none")


def test_a_package_with_a_strategy_and_a_stage(installed):
    Reader(installed).follow("docs/extending.md")
    table = Path("runs/mine/report/stages.csv").read_text()
    assert "tournament" in table
    assert table.index(",small,") < table.index(",tests,")
