"""Showing a run's patch, and putting it where the user agrees to have it."""

import asyncio
import os
from collections.abc import Sequence
from pathlib import Path

from acp import RequestError, schema

from evo.core.errors import EvoError
from evo.core.markdown import fenced
from evo.serve.acp.editor import Choices, Content, Editor, code, content
from evo.serve.service import RunInfo, Service
from evo.serve.service.patches import Change
from evo.serve.service.warm import in_thread

_WRITE: Choices = {"write": ("Write it to my files", "allow_once")}
_BRANCH: Choices = {"branch": ("Put it on a branch", "allow_once")}
_LEAVE: Choices = {"leave": ("Leave it", "reject_once")}
_BOM = "\ufeff"


async def offer(editor: Editor, service: Service, run: RunInfo) -> None:
    """Offer the patch of a finished run, if it has one."""
    if not (changes := await asyncio.to_thread(service.changes, run.id)):
        return
    can_write = editor.has_files and all(each.is_plain for each in changes)
    # A client that allows everything takes the first, which touches no file.
    choices = {**_BRANCH, **(_WRITE if can_write else {}), **_LEAVE}
    shown = [_shown(each, _place(editor, service, each)) for each in changes]
    call, choice = await editor.ask("Take evo's patch", shown, choices)
    try:
        if choice == "branch":
            said = f"The patch is on the branch {code(await in_thread(lambda: service.apply(run.id)))}."
        elif choice == "write":
            await _write(editor, [(_place(editor, service, each), each) for each in changes])
            said = "The patch is in your files."
        else:
            said = f"Your files are unchanged. The patch stays in {code(run.folder)}."
    except EvoError as error:
        await editor.change(call, status="failed")
        raise EvoError(f"{error}\nType /resume to be asked again.") from None
    await editor.change(call, status="completed")
    await editor.say(said)


def _place(editor: Editor, service: Service, change: Change) -> str:
    file = Path(change.path)
    return str(editor.cwd / file.relative_to(service.home) if file.is_relative_to(service.home) else file)


def _shown(change: Change, path: str) -> Content:
    if change.old is None and change.new is None:
        return content(fenced(change.diff, "diff"))
    return schema.FileEditToolCallContent(path=path, old_text=change.old, new_text=change.new or "")


async def _write(editor: Editor, changes: Sequence[tuple[str, Change]]) -> None:
    """All or nothing, as far as the editor lets it be."""
    texts = {path: await _text_for(editor, path, change) for path, change in changes}
    if stale := [path for path, text in texts.items() if text is None]:
        raise EvoError(f"Nothing was written: {', '.join(stale)} is no longer as the run saw it.")

    async def write_all() -> None:
        for done, (path, text) in enumerate(texts.items()):
            try:
                await editor.client.write_text_file(session_id=editor.session, path=path, content=text or "")
            except RequestError as error:
                written = ", ".join(list(texts)[:done]) or "nothing"
                raise EvoError(
                    f"The editor did not write {path}: {error}. It has written {written}."
                ) from None

    await asyncio.shield(write_all())


async def _text_for(editor: Editor, path: str, change: Change) -> str | None:
    """What to write; `None` if the editor's text, saved or not, is not the one that the run saw."""
    try:
        now = (await editor.client.read_text_file(session_id=editor.session, path=path)).content
    except RequestError:
        return change.new if change.old is None and not os.path.lexists(path) else None
    if _bare(now) != _bare(change.old or ""):
        return None
    # An editor that keeps the byte order mark out of its text puts it back itself.
    return change.new if now.startswith(_BOM) else (change.new or "").removeprefix(_BOM)


def _bare(text: str) -> str:
    return text.removeprefix(_BOM).replace("\r\n", "\n")
