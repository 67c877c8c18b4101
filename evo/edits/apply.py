"""Applying a reply's SEARCH/REPLACE blocks, all or nothing."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise

from evo.core.candidate import Candidate, Changes, Files
from evo.core.errors import RefusedEditError
from evo.edits import paths
from evo.edits.blocks import Block, read_blocks
from evo.edits.hints import nearest, quote
from evo.edits.lines import BOM, legible
from evo.edits.matching import Match, locate, may_occur, splices_for
from evo.edits.page import Page
from evo.edits.splices import Splice, differences

_FILES_HINTED = 8
_page = lru_cache(maxsize=8)(Page)


def apply_reply(reply: str, files: Files, *, shown: Sequence[str] = ()) -> Changes:
    """The changes that the SEARCH/REPLACE blocks of `reply` make to `files`.

    A block without a path is looked for in `shown`, the paths that the prompt showed, or else in all files.
    Raises `RefusedEditError`, worded for the model, unless every block applies and something changes.
    """
    blocks = read_blocks(reply)
    session = _Session(files, shown)
    for number, block in enumerate(blocks, 1):
        try:
            session.apply(block)
        except RefusedEditError as refusal:
            message = f"Nothing was changed, because of block {number} of {len(blocks)}. {refusal}"
            raise RefusedEditError(legible(message)) from None
    if changes := Candidate(files).changed(session.changes).changes:
        return changes
    raise RefusedEditError("The reply changes nothing. REPLACE must differ from SEARCH.")


class _Draft:
    """One file under edit.

    Blocks are matched against the text that their author saw, so they may come in any order and share
    context. Only a block that does not fit there is matched against the result of those before it.
    """

    def __init__(self, text: str) -> None:
        self.page = _page(text)
        self.splices: list[Splice] = []
        self.text = text

    def holds(self, block: Block) -> bool:
        return any(locate(block, _page(text)) for text in dict.fromkeys([self.page.text, self.text]))

    def apply(self, path: str, block: Block) -> Match:
        match = locate(block, self.page)
        fits = match is not None and len(match.places) == 1
        if not (match and fits and self._add(splices_for(match, self.page))):
            self.page, self.splices = _page(self.text), []
            match = _only(locate(block, self.page), path, block, self.page, overlaps=fits)
            self._add(splices_for(match, self.page))
        return match

    def _add(self, splices: Sequence[Splice]) -> bool:
        """Make `splices`, unless one clashes with an earlier one. One that was made already counts once."""
        known = set(self.splices)
        together = [*self.splices, *(splice for splice in splices if splice not in known)]
        if known and any(one.clashes(other) for one, other in pairwise(sorted(together))):
            return False
        self.splices = together
        self.text = self.page.edited(self.splices)
        return True


class _Session:
    """The files as the blocks so far have left them."""

    def __init__(self, files: Files, shown: Sequence[str]) -> None:
        self.changes: dict[str, str | None] = {}
        self.files = Candidate(files, self.changes)
        self.shown = shown
        self.drafts: dict[str, _Draft] = {}
        self.latest: list[str] = []

    def apply(self, block: Block) -> None:
        if block.creates:
            path = paths.new_path(block.lead, self.files)
            self.drafts.pop(path, None)
            self.changes[path] = _filled(path, self.files.get(path, ""), block)
        else:
            path = self._choose(block)
            draft = self.drafts[path] = self.drafts.get(path) or _Draft(self.files[path])
            match = draft.apply(path, block)
            is_emptied = not match.replace and not draft.text.removeprefix(BOM).strip()
            self.changes[path] = None if is_emptied else draft.text
        self.latest = [path]

    def _choose(self, block: Block) -> str:
        """The one file that `block` is meant for."""
        named = paths.named(block.lead, self.files, self.shown)
        if len(named) == 1:
            return named[0]
        guesses = [paths.mentioned(block.lead, self.files, self.shown), self.latest, self.shown or self.files]
        groups = [named] if named else guesses
        for group in groups:
            match sorted(islice(self._holders(block, group), 2)):
                case [path]:
                    return path
                case [one, other]:
                    raise RefusedEditError(
                        f"Its SEARCH is in both {one} and {other}. Write the full path above the block."
                    )
        likely = islice((path for group in groups for path in group if path in self.files), _FILES_HINTED)
        pages = {path: _page(self.files[path]) for path in likely if "\0" not in self.files[path]}
        search = block.body[: block.dividers[0]]
        raise RefusedEditError(
            f"Its SEARCH is in no file. Name one and copy its lines.{nearest(search, pages)}"
        )

    def _holders(self, block: Block, group: Iterable[str]) -> Iterator[str]:
        for path in dict.fromkeys(group):
            text = self.files.get(path, "")
            worth_a_look = text and (path in self.drafts or (may_occur(block, text) and "\0" not in text))
            if worth_a_look and (self.drafts.get(path) or _Draft(text)).holds(block):
                yield path


def _filled(path: str, text: str, block: Block) -> str:
    page = _page(text)
    lines = block.body[block.dividers[0] + 1 :]
    if "".join(page.lines).strip() and list(lines) != page.lines:
        raise RefusedEditError(
            f"An empty SEARCH makes a new file, but {path} has content. Copy the lines to change into "
            f"SEARCH. The file starts:\n{quote(path, page.lines)}"
        )
    return page.edited(differences(page.lines, lines))


def _only(match: Match | None, path: str, block: Block, page: Page, *, overlaps: bool) -> Match:
    """`match`, if it has exactly one place."""
    if match is None and overlaps:
        raise RefusedEditError(
            "It changes lines that an earlier block changes too. Join them into one block."
        )
    if match is None:
        search = block.body[: block.dividers[len(block.dividers) // 2]]
        raise RefusedEditError(
            f"Its SEARCH is not in {path}. Copy whole lines exactly.{nearest(search, {path: page})}"
        )
    if len(match.places) > 1:
        numbers = ", ".join(str(rows[0] + 1) for rows in match.places)
        first = match.places[0]
        raise RefusedEditError(
            f"Its SEARCH is in {path} more than once, at lines {numbers}. Add lines from above or below "
            f"until only one place fits. Around the first are:\n"
            + quote(path, page.lines[max(0, first[0] - 3) : first[-1] + 4])
        )
    return match
