"""Telling files that are likely to hold secrets."""

from pathlib import Path

from pathspec import GitIgnoreSpec

from evo.repo.patterns import any_of

_ALWAYS = any_of(
    *(".env", ".env.*", "*.env", ".envrc", ".netrc", ".pypirc", ".pgpass", ".git-credentials"),
    *(".ssh/", ".aws/", "id_rsa*", "id_ecdsa*", "id_ed25519*", "*.key", "*.p12", "*.pfx", "*.tfstate"),
    *("credentials.json", "credentials.y*ml", "credentials.toml", "credentials.ini", "credentials.txt"),
    *("secrets.json", "secrets.y*ml", "secrets.toml", "secrets.ini", "secrets.txt"),
    *("client_secret*.json", "service[-_]account*.json"),
)
_IF_IT_HOLDS = {".pem": b"PRIVATE KEY", ".npmrc": b"_auth"}
_FOR_TESTS = GitIgnoreSpec.from_lines(
    (
        *("**/test/**", "**/tests/**", "**/__tests__/**", "**/testdata/**", "**/fixtures/**", "/spec/**"),
        *(".env.example", ".env.sample", ".env.template", ".env.test", "!.env"),
    )
)


def is_secret(path: str) -> bool:
    """Whether the name alone marks the file as one that no model is shown."""
    path = path.lower()
    return _ALWAYS(path) or path.endswith((*_IF_IT_HOLDS, "/credentials")) or path == "credentials"


def is_withheld(repo: Path, path: str) -> bool:
    """Whether the file is kept from candidates too: all secrets are, but samples and the tests' fixtures."""
    if not is_secret(path) or _FOR_TESTS.match_file(path.lower()) or not (repo / path).is_file():
        return False
    mark = next((mark for end, mark in _IF_IT_HOLDS.items() if path.lower().endswith(end)), None)
    return mark is None or mark in (repo / path).read_bytes()
