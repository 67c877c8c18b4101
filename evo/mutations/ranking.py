"""The order in which mutations are tried: the likeliest first, and nothing worked out before its turn."""

import ast
import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from evo.core.candidate import Files
from evo.core.report import Failure, Suspect
from evo.mutations.clues import Clues
from evo.mutations.evidence import MAX_SUPPORT, support
from evo.mutations.foreign import token_edits
from evo.mutations.kinds import last_name
from evo.mutations.scope import scope_of
from evo.mutations.site import Site
from evo.mutations.source import Source, bound_by, parsed
from evo.mutations.template import MAX_EDITS, Template
from evo.mutations.templates import TEMPLATES
from evo.mutations.text import Edit, Mutation, Text
from evo.mutations.validity import checked

CURE = 4.0
"""What a template's prior is multiplied by for each sign of the failure that it cures."""
FOCUS = 2
"""The power to which a line's weight is raised: localisation ranks better than its weights let on."""
PATIENCE = 100
"""After this many mutations of one statement, its others count half."""
INDIRECT = 0.3
"""The share of a statement's suspicion that falls on the defaults and constants that it reads."""
MAX_CONSTANT = 2000
"""A constant of more characters is a table of data, and is not suspect just for being read."""


class _Option(NamedTuple):
    """A mutation and its key, worked out on demand. An option with none holds the place of later work."""

    score: float
    build: Callable[[], tuple[Mutation, object] | None] | None = None


def mutations(
    files: Files, suspects: Sequence[Suspect], failures: Sequence[Failure], *, wide: bool
) -> Iterator[Mutation]:
    """Small changes at the `suspects` that may cure the first of the `failures`, the likeliest first.

    The iterator is lazy and deterministic, and repeats nothing. `wide` adds the templates of the strong tier.
    """
    weights: dict[str, dict[int, float]] = {}
    for suspect in suspects:
        weights.setdefault(suspect.line.path, {}).setdefault(suspect.line.number, suspect.weight**FOCUS)
    clues = Clues(files, failures)
    priors = [(t.prior * CURE ** len(clues.signs & set(t.cures)), t) for t in TEMPLATES if wide or not t.wide]
    priors.sort(key=lambda pair: (-pair[0], pair[1].name))
    top = priors[0][0]
    python = [path for path in weights if path.endswith(".py") and path in files]

    def options(path: str) -> Iterator[_Option]:
        if path in python:
            neighbours = [files[other] for other in python[:4] if other != path]
            sites = _sites(parsed(files[path]), weights[path], clues, neighbours)
            yield from _best_first((w * top, _at_site(path, site, w, priors)) for site, w in sites)
        elif path in files:
            yield from _in_other_language(path, Text(files[path]), weights[path])

    seen: set[object] = set()
    for option in _best_first((max(lines.values()) * top, options(path)) for path, lines in weights.items()):
        if option.build and (built := option.build()) and built[1] not in seen:
            seen.add(built[1])
            yield built[0]


def _best_first(streams: Iterable[tuple[float, Iterator[_Option]]]) -> Iterator[_Option]:
    """Merge streams, which come in falling order of their promise. None starts while better options wait."""
    waiting: list[tuple[float, int, _Option, Iterator[_Option]]] = []

    def advance(order: int, stream: Iterator[_Option]) -> None:
        if option := next(stream, None):
            heapq.heappush(waiting, (-option.score, order, option, stream))

    for order, (promise, stream) in enumerate(chain(streams, [(0.0, iter(()))])):
        while waiting and -waiting[0][0] >= promise:
            _, earlier, option, rest = heapq.heappop(waiting)
            yield option
            advance(earlier, rest)
        yield _Option(promise)
        advance(order, stream)


def _sites(
    source: Source, weights: Mapping[int, float], clues: Clues, neighbours: Sequence[str]
) -> list[tuple[Site, float]]:
    """The suspect statements, and then the defaults and constants that they read, which ran at import."""
    found: dict[ast.stmt, tuple[Site, float]] = {}

    def add(line: int, weight: float) -> None:
        around = source.around(line)
        depth = next((i for i, each in enumerate(around) if not isinstance(each, ast.ClassDef)), None)
        if depth is not None and (around[-1] not in found or found[around[-1]][1] < weight):
            scope = scope_of(source, around[depth], around[depth - 1] if depth else None)
            found[around[-1]] = Site(source, scope, around[-1], clues, neighbours), weight

    for line, weight in weights.items():
        add(line, weight)
    for site, weight in list(found.values()):
        members = {name: s for s in getattr(site.scope.owner, "body", ()) for name in bound_by(s)}
        read = [
            (members if isinstance(n, ast.Attribute) else source.globals).get(last_name(n))
            for n in site.nodes
        ]
        constants = [s for s in read if isinstance(s, ast.Assign | ast.AnnAssign)]
        short = [constant for constant in constants if len(source.code(constant)) <= MAX_CONSTANT]
        for statement in filter(None, [site.function, *short]):
            add(statement.lineno, weight * INDIRECT)
    return sorted(found.values(), key=lambda pair: -pair[1])


def _at_site(
    path: str, site: Site, weight: float, priors: Sequence[tuple[float, Template]]
) -> Iterator[_Option]:
    """One statement's options, each counting for a little less than the last, so that others get a turn."""
    tried = 0
    for option in _best_first((prior, _by_template(path, site, prior, each)) for prior, each in priors):
        yield _Option(option.score * weight / (1 + tried / PATIENCE), option.build)
        tried += option.build is not None


def _by_template(path: str, site: Site, prior: float, template: Template) -> Iterator[_Option]:
    def weighed(edit: Edit, score: float) -> Iterator[_Option]:
        yield _Option(score * support(site, edit), partial(_build, path, site, edit, template.name))

    shares: list[tuple[Edit, float]] = []
    # Generated code can nest deeper than Python's stack; that only costs its own mutations.
    with suppress(RecursionError):
        for node in site.nodes:
            if isinstance(node, template.accepts):
                shares += _shares(template.propose(node, site), site.source.text)
    shares.sort(key=lambda pair: -pair[1])
    yield from _best_first(
        (prior * share * MAX_SUPPORT, weighed(edit, prior * share)) for edit, share in shares
    )


def _shares(edits: Iterable[Edit], old: str) -> list[tuple[Edit, float]]:
    """The best edits of one node, with their shares of the prior. An edit made twice has both its fits."""
    fits: dict[Edit, float] = defaultdict(float)
    for start, end, text, fit in edits:
        if text != old[start:end]:
            fits[Edit(start, end, text)] += fit
    total = max(1.0, sum(fits.values()))
    return [(edit, fits[edit] / total) for edit in heapq.nlargest(MAX_EDITS, fits, key=fits.__getitem__)]


def _build(path: str, site: Site, edit: Edit, template: str) -> tuple[Mutation, object] | None:
    if found := checked(site.scope, edit):
        return site.source.mutation(path, found[0], template), (path, found[1])
    return None


def _in_other_language(path: str, text: Text, weights: Mapping[int, float]) -> Iterator[_Option]:
    def build(edit: Edit, template: str) -> tuple[Mutation, object]:
        mutation = text.mutation(path, edit, template)
        return mutation, mutation

    options = [
        _Option(weights[line] * edit.fit, partial(build, edit, template))
        for line, edit, template in token_edits(path, text, weights)
    ]
    yield from sorted(options, key=attrgetter("score"), reverse=True)
