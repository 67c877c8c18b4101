"""Reading what a reviewer or a person has said of a ticket."""

import re

LONGEST_NOTE = 2000
_VERDICT = re.compile(
    r"""(?:\bverdict\W{1,12} | ^[^\w\n]{0,12}(?=[a-z ]+[^\w\n]*(?:$|:)))
        (?:(approved?|accept(?:ed)?|lgtm) | reject(?:ed)? | request\ changes | changes\ requested)\b
        (?!\W{1,3}(?:or\W{1,3})?(?:approve|reject)\W*$)   # The choice, as the prompt words it, is no verdict.
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def read_review(reply: str) -> tuple[bool | None, str]:
    """Whether the last verdict in `reply` approves, and its comments. Without a verdict it abstains."""
    verdicts = list(_VERDICT.finditer(reply))
    return bool(verdicts[-1][1]) if verdicts else None, reply.strip()[:LONGEST_NOTE]


def read_decision(answer: str) -> tuple[str, str]:
    """`approve`, `drop` or `change`, and the comment. "Yes, but..." asks for a change."""
    if named := re.fullmatch(r"(approve|drop|change):(.*)", answer, re.IGNORECASE | re.DOTALL):
        return named[1].lower(), named[2].strip()
    if re.fullmatch(r"(y|yes|ok|approved?|lgtm)[.!]?", answer, re.IGNORECASE):
        return "approve", ""
    return ("drop", "") if re.fullmatch(r"(no?)?[.!]?", answer, re.IGNORECASE) else ("change", answer)
