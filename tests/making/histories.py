"""Small git histories, and ways to run the makers on them."""

import asyncio

from evo.repo.git import git
from evo.tasks.drafts import write
from evo.tasks.making import Maker
from tests.evaluation.judging import kind


def commit(repo, files, message="Change it"):
    """Commit `files`, of which `None` deletes one, and return the hash."""
    if not repo.exists():
        repo.mkdir(parents=True)
        git(repo, "init", "--quiet")
    write(repo, files)
    git(repo, "add", "--all")
    git(repo, "-c", "user.name=A", "-c", "user.email=a@example.org", "commit", "--quiet", "-m", message)
    return git(repo, "rev-parse", "HEAD").decode().strip()


def maker(out, **settings):
    return Maker(out, settings, kind())


def gather(outcomes):
    async def all_of_them():
        return [each async for each in outcomes]

    return asyncio.run(all_of_them())


def contents(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def suite(module, **checks):
    """A file of tests on `module`, with an assertion for each."""
    tests = (f"\n\ndef test_{name}():\n    assert {check}\n" for name, check in checks.items())
    return f"from {module} import *\n{''.join(tests)}"
