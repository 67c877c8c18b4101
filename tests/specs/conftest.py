from tests.branches.conftest import evo, no_git_settings, repo

__all__ = ["evo", "no_git_settings", "repo"]
