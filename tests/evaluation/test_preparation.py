"""Dependencies: those that the repository has, and those that its `setup` installs."""

import site
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from evo.core.errors import InputError
from tests.evaluation.judging import FIX, ORACLE, RIGHT, WRONG, failing, judging
from tests.tasks import write

SRC_LAYOUT = {
    "src/oracle.py": WRONG,
    "tests/test_answer.py": "import extra\n" + ORACLE["tests/test_answer.py"],
}
PACKAGES = f"lib/python3.{sys.version_info.minor}/site-packages"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/evo/setup"


def test_the_repositorys_venv_is_used_and_its_editable_install_is_not(tmp_path):
    repo, venv = write(tmp_path / "task/repo", SRC_LAYOUT), tmp_path / "elsewhere"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    write(venv / PACKAGES, {"extra.py": "", "own.pth": f"{repo}/src\n{site.getsitepackages()[0]}\n"})
    (repo / ".venv").symlink_to(venv)
    with judging(tmp_path / "task", SRC_LAYOUT, known=failing()) as judge:
        assert not judge().passed
        assert judge({"src/oracle.py": RIGHT}).passed


def test_node_modules_are_there_to_read_and_not_to_write(tmp_path):
    repo = {"package.json": "{}", "node_modules/dep/text": "right", "code": ""}
    command = "! touch node_modules/dep/text && cmp code node_modules/dep/text"
    with judging(tmp_path, repo, test=command) as judge:
        assert judge({"code": "right"}).passed
        assert not judge.cascade.editable.allows("node_modules/dep/text")


def test_setup_may_make_the_venv_of_the_tests(tmp_path):
    paths = f'printf "$PWD/src\\n{site.getsitepackages()[0]}\\n"'
    setup = f"python -m venv --without-pip .venv && {paths} > .venv/{PACKAGES}/own.pth"
    setup += f" && touch .venv/{PACKAGES}/extra.py"
    with judging(tmp_path / "task", SRC_LAYOUT, setup=setup, known=failing()) as judge:
        assert judge({"src/oracle.py": RIGHT}).passed
    assert not (tmp_path / "task/repo/.venv").exists()


def test_setup_runs_once_also_for_runs_that_start_together(tmp_path):
    def stamp(name):
        with judging(tmp_path / name, {"code": ""}, test="false", setup="echo $HOME > stamp") as judge:
            return judge.runner.run(judge.cascade.executor.run(read_stamp))

    async def read_stamp(bench):
        return (bench.box.profile.root / "stamp").read_text()

    with ThreadPoolExecutor(3) as threads:
        assert len(set(threads.map(stamp, "abc"))) == 1


def test_a_setup_that_fails_is_reported_and_not_kept(tmp_path, cache):
    with (
        pytest.raises(InputError, match="no such package"),
        judging(tmp_path, setup="echo no such package; false"),
    ):
        pass
    assert not [path for path in cache.iterdir() if path.is_dir()]


@pytest.mark.external
def test_setup_may_install_from_the_package_index(tmp_path):
    project = '[project]\nname = "oracle"\nversion = "1"\ndependencies = ["inflection"]'
    repo = ORACLE | {"pyproject.toml": project, "tests/conftest.py": "import inflection"}
    setup = "python -m venv .venv && .venv/bin/pip install -e . pytest"
    with judging(tmp_path / "task", repo, setup=setup) as judge:
        assert not judge().passed
        assert judge(FIX, fresh=True).passed
