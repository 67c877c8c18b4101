"""Whatever was built before, a bench reports what a fresh one does."""

import asyncio
import json
import shutil
from contextlib import contextmanager

import pytest

from evo.evaluation import prepare
from evo.evaluation.bench import Bench, Timeouts
from evo.repo import Snapshot, load_task
from evo.repo.bundled import bundled
from tests.evaluation.judging import judging, kind
from tests.repo.folders import shell
from tests.tasks import task_folder, write

pytestmark = pytest.mark.external


@contextmanager
def comparing(folder, repo, **settings):
    """Gives a bench, and a function that checks its report on some changes and returns it."""
    task = load_task(str(task_folder(folder / "task", repo, settings=settings)))
    sandbox, snapshot = kind(), Snapshot(task.repo, folder / "snapshot")
    with asyncio.Runner() as runner:
        site = runner.run(prepare(task, snapshot, sandbox, folder / "run", folder))
        used, expected = Bench(site), {}

        def verdict(bench, changes):
            bench.checkout(changes)
            report = runner.run(bench.test(Timeouts(300, 300)))
            return report.passed, report.failed, report.unbuilt

        def check(changes):
            if (key := json.dumps(changes)) not in expected:
                expected[key] = verdict(fresh := Bench(site, fresh=True), changes)
                runner.run(fresh.close())
            assert verdict(used, changes) == expected[key], changes
            return expected[key]

        try:
            yield used, check
        finally:
            runner.run(used.close())


def alternate(check, patches):
    """Each patch changes the report, and the unpatched code runs between them."""
    original = check({})
    assert len(original[0]) == 3, original
    for changes in patches:
        assert check(changes) != original
        check({})


CRATE = {
    "Cargo.toml": '[package]\nname = "demo"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": 'mod one;\npub fn sum() -> usize { one::N + include_str!("../data.py").len() }\n',
    "src/one.rs": "pub const N: usize = 1;\n",
    "src/bin/tool.rs": "fn main() {}\n",
    "data.py": "#",
    "tests/all.rs": """
        #[test] fn sum() { assert_eq!(demo::sum(), 2); }
        #[test] fn tool() {
            std::fs::metadata(concat!(env!("CARGO_TARGET_TMPDIR"), "/../debug/tool")).unwrap();
        }
        #[test] fn tidy() { std::fs::create_dir(concat!(env!("CARGO_TARGET_TMPDIR"), "/new")).unwrap(); }
    """,
}


def test_cargo_never_runs_an_earlier_build(tmp_path):
    patches = [
        {"src/one.rs": "pub const N: usize = 2;\n"},
        {"src/one.rs": "pub const N: usize = x;\n"},
        {"src/one.rs": None},
        {"src/one/mod.rs": ""},
        {"src/bin/tool.rs": None},
        {"data.py": "##"},
    ]
    with comparing(tmp_path, CRATE, test="cargo test --test all") as (bench, check):
        alternate(check, patches)
        built = {file: file.stat().st_mtime_ns for file in bench.box.profile.scratch.rglob("*.rlib")}
        check({})
        assert {file.stat().st_mtime_ns == time for file, time in built.items()} == {True}


OPTIONS = {"module": "commonjs", "lib": ["ES5"], "types": [], "skipLibCheck": True, "outDir": "dist"}
PROJECT = {
    "tsconfig.json": json.dumps({"compilerOptions": OPTIONS, "include": ["src"]}),
    "src/one.ts": "export const n: number = 1;\nexport class Thing {}\n",
    "src/all.ts": 'export * from "./one";\n',
    "src/top.ts": 'export { n, Thing } from "./all";\nexport const unit: Unit = 1;\n',
    "src/unit.ts": "type Unit = number;\n",
    "src/alone.ts": "export const alone = true;\n",
    "a.test.js": """
        const { test } = require("node:test"), { ok } = require("node:assert");
        test("n", () => ok(require("./dist/top").n === 1));
        test("thing", () => ok("Thing" in require("./dist/top")));
        test("alone", () => ok(require("./dist/alone").alone));
    """,
}


def test_tsc_never_runs_an_earlier_build(tmp_path):
    one = PROJECT["src/one.ts"]
    patches = [
        {"src/one.ts": one.replace("1", "2")},
        {"src/one.ts": one.replace("1", "x")},
        {"src/one.ts": one.replace("class", "interface")},
        {"src/unit.ts": "export type Unit = number;\n"},
        {"src/alone.ts": None},
    ]
    repo = shutil.copytree(
        bundled("benchmarks/challenges") / "typescript-feature/repo", tmp_path / "task/repo"
    )
    shell("npm ci && rm -r src test", repo)
    with comparing(tmp_path, PROJECT, test="tsc && node --test a.test.js") as (bench, check):
        alternate(check, patches)
        # Only an output that is not compiled again can keep this mark.
        (cache,) = (bench.box.profile.scratch / "tsc").glob("*.json")
        cache.write_text(cache.read_text().replace("alone = true;", "alone = true; // kept"))
        check(patches[0])
        assert "// kept" in (bench.box.profile.root / "dist/alone.js").read_text()


@pytest.mark.parametrize("installed_by", ["user", "setup"])
def test_the_packages_of_an_npm_workspace_are_the_candidates_own(tmp_path, monkeypatch, installed_by):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    repo = {
        "package.json": json.dumps({"workspaces": ["packages/*"], "scripts": {"test": "check"}}),
        "packages/sum/package.json": json.dumps({"name": "@own/sum", "version": "1.0.0"}),
        "packages/sum/index.js": "module.exports = 0;",
        "packages/check/package.json": json.dumps({"name": "check", "version": "1.0.0", "bin": "cli.js"}),
        "packages/check/cli.js": '#!/usr/bin/env node\nprocess.exit(require("@own/sum") - require("dep"));',
    }
    install = "npm install --offline && echo module.exports=1 > node_modules/dep.js"
    write(tmp_path / "task/repo", repo)
    shell(
        "chmod +x packages/check/cli.js" + f" && {install}" * (installed_by == "user"), tmp_path / "task/repo"
    )
    with judging(tmp_path / "task", repo, **({"setup": install} if installed_by == "setup" else {})) as judge:
        assert not judge().passed
        assert judge({"packages/sum/index.js": "module.exports = 1;"}).passed
        assert not judge.cascade.editable.allows("node_modules/@own/sum/index.js")
