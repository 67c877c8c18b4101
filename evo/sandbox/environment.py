"""The host's variables that reach a run. They are named one by one, so that no key is among them."""

import os
import re

from evo.sandbox.profile import Kind, Profile

_ORDINARY = re.compile(r"PATH|LANG|LANGUAGE|LC_[A-Z]+|TZ|USER|LOGNAME|LD_LIBRARY_PATH|SDKROOT|DEVELOPER_DIR")
_CERTIFICATES = re.compile(
    r"SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|PIP_CERT|NODE_EXTRA_CA_CERTS|NPM_CONFIG_CAFILE"
    r"|(CARGO_HTTP|GIT_SSL)_CAINFO",
    re.IGNORECASE,
)
_ROUTES = re.compile(
    r"(HTTPS?|ALL|NO)_PROXY|(PIP|UV)_(EXTRA_)?INDEX_URL|PIP_TRUSTED_HOST|UV_(DEFAULT_)?INDEX"
    r"|UV_(NATIVE_TLS|SYSTEM_CERTS)|(NPM_CONFIG|YARN)_REGISTRY|GO(PROXY|SUMDB)|CARGO_REGISTRIES_\w+_INDEX",
    re.IGNORECASE,
)
_ENGINES = re.compile(
    r"DOCKER_(HOST|CONTEXT|CONFIG|CERT_PATH|TLS_VERIFY|DEFAULT_PLATFORM)|CONTAINER_(HOST|CONNECTION)"
    r"|CONTAINERS_(STORAGE_)?CONF|XDG_(RUNTIME_DIR|CONFIG_HOME|DATA_HOME)|DBUS_SESSION_BUS_ADDRESS"
)
_CREDENTIALS = re.compile(r"[@?]")  # A URL carries them before its host or in its query.


def ordinary() -> dict[str, str]:
    """What any program needs: where programs and libraries are, the locale, and the user's name."""
    return {"PATH": os.defpath, **_matching(_ORDINARY)}


def certificates() -> dict[str, str]:
    """The variables that hold the paths of trusted certificates."""
    return _matching(_CERTIFICATES)


def for_engines() -> dict[str, str]:
    """The variables by which a container engine's client finds its engine and its settings."""
    return _matching(_ENGINES)


def environment(kind: Kind, profile: Profile, private: str) -> dict[str, str]:
    """The whole environment of a run whose home and temporary files are in the folder `private`."""
    env = {**ordinary(), "PYTHONHASHSEED": "0", "HOME": f"{private}/home", "TMPDIR": f"{private}/tmp"}
    if kind == "none":
        env["HOME"] = os.environ.get("HOME", env["HOME"])
    if profile.network:
        env |= certificates()
        env |= {name: url for name, url in _matching(_ROUTES).items() if not _CREDENTIALS.search(url)}
    return {**env, **profile.env}


def _matching(names: re.Pattern[str]) -> dict[str, str]:
    return {name: value for name, value in sorted(os.environ.items()) if names.fullmatch(name)}
