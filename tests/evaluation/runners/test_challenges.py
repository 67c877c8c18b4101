"""Each bundled challenge fails as it stands, and passes all its tests with its known fix."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.evaluation.runners.bench import bench

CHALLENGES = Path(__file__).parents[3] / "benchmarks" / "challenges"


@pytest.mark.parametrize(
    ("name", "failing", "errors", "total"),
    [
        ("python-bug-fix", 3, 0, 21),
        ("python-multi-fault", 8, 0, 58),
        pytest.param("rust-compile-fix", 0, 5, 9, marks=pytest.mark.external),
        pytest.param("typescript-feature", 0, 1, 21, marks=pytest.mark.external),
    ],
)
def test_the_known_fix_passes_the_visible_and_the_hidden_tests(tmp_path, name, failing, errors, total):
    folder = CHALLENGES / name
    shutil.copytree(folder / "repo", tmp_path / "repo")
    if (folder / "repo/package.json").exists():
        subprocess.run(["npm", "ci"], cwd=tmp_path / "repo", check=True)
    hidden = {
        str(file.relative_to(folder / "hidden")): file.read_text()
        for file in (folder / "hidden").rglob("*")
        if file.is_file()
    }
    with bench(tmp_path, {}) as project:
        start = project.run()
        subprocess.run(["git", "apply", folder / "solution.patch"], cwd=project.box.profile.root, check=True)
        project.write(hidden)
        fixed = project.run(also=list(hidden))
    assert (len(start.failed), len(start.unbuilt.get("", ()))) == (failing, errors)
    assert (len(fixed.passed), fixed.failed, fixed.unbuilt) == (total, {}, {})
