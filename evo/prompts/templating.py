"""The Jinja templates: finding them, checking a user's own, and rendering them."""

import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import jinja2
from jinja2.meta import find_undeclared_variables
from jinja2.sandbox import SandboxedEnvironment

from evo.core.brief import Attempt
from evo.core.candidate import printable
from evo.core.errors import InputError, did_you_mean
from evo.core.markdown import fenced
from evo.core.paths import expanded
from evo.prompts.context import Excerpt
from evo.prompts.passages import shed

_BUILT_IN = Path(__file__).with_name("templates")
_BRIEF = {
    "goal": "Mend it.",
    "failures": {"test_a.py::test_a": "assert 1 == 2"},
    "test": "def test_a(): ...",
    "score": 0.5,
    "findings": ["a.py: unused import"],
    "patch": "-a\n+b",
    "inspirations": ["-a\n+c"],
    "tried": [Attempt("-b\n+d", "That mended nothing.")],
    "setback": Attempt("-b\n+e", "That was refused."),
}
_WITH_CODE = {**_BRIEF, "excerpts": [Excerpt("a.py", "b\n", 1, 1, 2)]}
_DEBATED = {**_WITH_CODE, "paths": ["a.py"], "rounds": [{"sceptic": "Add one."}]}
_EXAMPLES: Mapping[str, Mapping[str, object]] = {
    "diff.system.jinja": {},
    "diff.user.jinja": _WITH_CODE,
    "function.system.jinja": {},
    "function.user.jinja": {**_BRIEF, "path": "a.py", "name": "a", "code": "def a(): ..."},
    "work.system.jinja": {"command": "run-tests"},
    "work.user.jinja": {**_BRIEF, "suspects": ["a.py:1"]},
    "plan.system.jinja": {},
    "plan.user.jinja": {**_WITH_CODE, "paths": ["a.py"]},
    "hypotheses.system.jinja": {},
    "hypotheses.user.jinja": {
        **_WITH_CODE,
        "paths": ["a.py"],
        "count": 3,
        "failed": [{"hypothesis": "Add one.", "diff": "-b\n+d", "outcome": "That mended nothing."}],
    },
    "interview.system.jinja": {},
    "interview.user.jinja": {**_WITH_CODE, "paths": ["a.py"], "answers": [("Why?", "It fails.")]},
    "spec.system.jinja": {},
    "spec.user.jinja": {**_WITH_CODE, "answers": [("Why?", "It fails.")], "views": {"sceptic": "No."}},
    "reproduce.system.jinja": {},
    "reproduce.user.jinja": {**_WITH_CODE, "path": "test_a.py", "example": "a = 1", "command": "make"},
    "debate.system.jinja": {"paths": ["a.py"]},
    "debate.user.jinja": {**_DEBATED, "name": "sceptic", "persona": "You doubt.", "style": "standard"},
    "verdict.system.jinja": {"paths": ["a.py"]},
    "verdict.user.jinja": {**_DEBATED, "degraded": ["A member failed."]},
    "tickets.system.jinja": {"most": 6, "may_ask": True},
    "tickets.user.jinja": {
        **_WITH_CODE,
        "paths": ["a.py"],
        "background": "Be brief.",
        "earlier": ["Add one: merged."],
        "exchange": "You asked: Which?",
    },
    "ticket_review.system.jinja": {},
    "ticket_review.user.jinja": {
        "goal": "Mend it.",
        "background": "Be brief.",
        "ticket": "T1: Add one",
        "notes": ["It breaks test_a."],
        "patch": "-a\n+b",
    },
    "poll.system.jinja": {},
    "poll.user.jinja": {"goal": "Mend it.", "plans": {"plan_A": "Add one."}},
    "criteria.system.jinja": {"count": 3},
    "criteria.user.jinja": {"goal": "Mend it."},
    "tools.system.jinja": {"editing": True, "max_calls": 30, "hosts": ["a.org"], "markers": ["test(): Run."]},
    "review.system.jinja": {"criteria": ["risk"]},
    "review.user.jinja": {
        "criteria": ["risk"],
        "goal": "Mend it.",
        "patch": "-a\n+b",
        "points": {"goal_a": "It adds."},
    },
}
"""The variables of each template, with the values on which a user's own is tried."""
_KEY_START, _TOKEN_START = "sk-|sk_live_|github_pat_|glpat-|xox[abprs]-|AIza", "gh[pousr]_|hf_"
_SIGN_OF_A_SECRET = re.compile(f"PRIVATE KEY|{_KEY_START}|{_TOKEN_START}|AKIA")
"""Far quicker to look for than a secret."""
_SECRET = re.compile(
    r"(?<=PRIVATE KEY-----)(?:(?:\s|\\n|['\"])*+[\w+/=]{20,}+)+"
    rf"|\b(?:{_KEY_START})(?=[\w-]*\d)[\w-]{{20,}}"
    rf"|\b(?:{_TOKEN_START})[A-Za-z0-9]{{30,}}|\bAKIA[A-Z0-9]{{16}}\b"
)


def _clip(text: str, characters: int) -> str:
    """A goal, its plan and an agent's part share the room, so that a long one pushes out no other."""
    parts = [shed(text, characters)]
    for heading in ("\n\n# Your part\n\n", "\n\n# Plan\n\n"):
        if (at := parts[0].rfind(heading)) > 0:
            parts[:1] = parts[0][:at], parts[0][at:]
    for done, at in enumerate(sorted(range(len(parts)), key=lambda at: len(parts[at]))):
        kept = parts[at][: characters // (len(parts) - done)]
        characters -= len(kept)
        parts[at] = kept if kept == parts[at] else f"{kept}\n[cut]"
    return "".join(parts)


_JINJA = SandboxedEnvironment(undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
_JINJA.filters |= {"fenced": fenced, "clip": _clip}
_compiled = lru_cache(_JINJA.from_string)


def load(folder: str | None) -> dict[str, str]:
    """The text of each template by name. Those in `folder` replace ours, and are checked."""
    sources = {name: (_BUILT_IN / name).read_text("utf-8") for name in _EXAMPLES}
    if folder is None:
        return sources
    files = expanded(folder).glob("*")
    own = sorted(path for path in files if path.suffix.lower() == ".jinja")
    if not own:
        raise InputError(f"prompts.dir: {folder} holds no .jinja file. Copy one from {_BUILT_IN}.")
    return sources | {path.name.lower(): _checked(path) for path in own}


def render(name: str, source: str, variables: Mapping[str, object]) -> str:
    """The filled template, with whatever looks like a key blanked out."""
    try:
        text = _compiled(source).render(variables)
    except Exception as error:  # A template's expressions can raise anything.
        raise InputError(f"The prompt template {name} failed: {error}. Mend it.") from None
    return blanked(printable(text).replace("\r\n", "\n")).strip()


def blanked(text: str, *, keep_lines: bool = False) -> str:
    """`text` without whatever looks like a key. With `keep_lines`, the other lines keep their numbers."""
    if not _SIGN_OF_A_SECRET.search(text):
        return text
    return _SECRET.sub(lambda key: "[secret]" + "\n" * (keep_lines * key[0].count("\n")), text)


def _checked(path: Path) -> str:
    example = _EXAMPLES.get(path.name.lower())
    if example is None:
        raise InputError(f"{path} is not a template that evo uses. {did_you_mean(path.name, _EXAMPLES)}")
    try:
        source = path.read_text("utf-8-sig")
        used = find_undeclared_variables(_JINJA.parse(source))
    except jinja2.TemplateSyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}, is not valid Jinja: {error.message}") from None
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"{path} cannot be read as UTF-8 text: {error}") from None
    for unknown in sorted(used - example.keys()):
        hint = did_you_mean(unknown, example) or "This template has none."
        raise InputError(f"{path} uses the unknown variable '{unknown}'. {hint}")
    if not render(str(path), source, example):
        raise InputError(f"{path} makes an empty message. Write some text in it, or remove it.")
    return source
