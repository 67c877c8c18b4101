"""The protocol's methods, on standard input and output."""

import asyncio
import os
import stat
import uuid
from argparse import Namespace
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any, cast

import acp
from acp import RequestError, schema
from acp.connection import StreamDirection, StreamEvent

from evo.core.errors import InputError, did_you_mean
from evo.experiment.overrides import from_command_line
from evo.serve.acp.editor import Editor
from evo.serve.acp.prompts import COMMANDS, Block
from evo.serve.acp.session import Session
from evo.serve.service.assistant import MODES, Assistant

_INVALID_PARAMS = -32602
_MODE = "mode"


class Agent:
    """Each of its sessions has a folder of its own. `keys` are for all their runs."""

    def __init__(self, keys: Sequence[str]) -> None:
        self._keys = keys
        profiles = {f"profile={mode.profile}": name for name, mode in MODES.items()}
        typed = [profiles[each] for each in map(from_command_line, keys) if each in profiles]
        self._first_mode = typed[-1] if typed else "balanced"
        self._sessions: dict[str, Session] = {}
        self._has_files = False

    def on_connect(self, client: acp.Client) -> None:
        """Called before any request."""
        self._client = client

    async def initialize(
        self, protocol_version: int, client_capabilities: schema.ClientCapabilities | None = None, **_: Any
    ) -> schema.InitializeResponse:
        """Whichever version is asked for, it answers with the one that it speaks."""
        files = client_capabilities and client_capabilities.fs
        self._has_files = bool(files and files.read_text_file and files.write_text_file)
        return schema.InitializeResponse(
            protocol_version=acp.PROTOCOL_VERSION,
            agent_info=schema.Implementation(name="evo", version=metadata.version("evo-search")),
            agent_capabilities=schema.AgentCapabilities(
                prompt_capabilities=schema.PromptCapabilities(embedded_context=True),
                session_capabilities=schema.SessionCapabilities(close=schema.SessionCloseCapabilities()),
            ),
        )

    async def new_session(self, cwd: str, **_: Any) -> schema.NewSessionResponse:
        """The modes are offered in both of the protocol's forms, as it asks."""
        if not (Path(cwd).is_absolute() and os.path.isdir(cwd)):  # noqa: PTH112  Path's own can raise.
            raise RequestError(_INVALID_PARAMS, f"cwd: {cwd} is not the absolute path of a folder.")
        id_, mode = uuid.uuid4().hex, self._first_mode
        editor = Editor(self._client, id_, Path(cwd), has_files=self._has_files)
        self._sessions[id_] = Session(editor, Assistant(Path(cwd), self._keys), mode)
        modes = [
            schema.SessionMode(id=name, name=name, description=MODES[name].description) for name in MODES
        ]
        return schema.NewSessionResponse(
            session_id=id_,
            modes=schema.SessionModeState(current_mode_id=mode, available_modes=modes),
            config_options=[_option(mode)],
        )

    async def announce(self, event: StreamEvent) -> None:
        """Name the slash commands once a session's id is out: before that, no editor could place them."""
        match event.direction, event.message:
            case StreamDirection.OUTGOING, {"result": {"sessionId": id_}}:
                commands = [
                    schema.AvailableCommand(name=name, description=COMMANDS[name]) for name in COMMANDS
                ]
                await self._session(id_).editor.send(
                    schema.AvailableCommandsUpdate(available_commands=commands)
                )

    async def set_session_mode(self, session_id: str, mode_id: str, **_: Any) -> None:
        """It holds from the next run on."""
        editor = self._switch(session_id, mode_id)
        await editor.send(schema.ConfigOptionUpdate(config_options=[_option(mode_id)]))

    async def set_config_option(
        self, config_id: str, session_id: str, value: str | bool, **_: Any
    ) -> schema.SetSessionConfigOptionResponse:
        """The mode is the only option."""
        if config_id != _MODE:
            raise RequestError(_INVALID_PARAMS, f"There is no option '{config_id}'. The only one is {_MODE}.")
        editor = self._switch(session_id, mode := str(value))
        await editor.send(schema.CurrentModeUpdate(current_mode_id=mode))
        return schema.SetSessionConfigOptionResponse(config_options=[_option(mode)])

    async def prompt(self, session_id: str, prompt: list[Block], **_: Any) -> schema.PromptResponse:
        """One turn."""
        is_whole = await self._session(session_id).prompt(prompt)
        return schema.PromptResponse(stop_reason="end_turn" if is_whole else "cancelled")

    async def cancel(self, session_id: str, **_: Any) -> None:
        """Stop the session's run."""
        self._session(session_id).cancel()

    async def close_session(self, session_id: str, **_: Any) -> None:
        """Stop its run, and forget it."""
        await self._session(session_id).close()
        self._sessions.pop(session_id, None)

    def close(self) -> None:
        """Stop all runs. They can be resumed."""
        for session in self._sessions.values():
            session.assistant.close()

    def _session(self, id_: str) -> Session:
        if id_ not in self._sessions:
            raise RequestError.session_not_found(id_)
        return self._sessions[id_]

    def _switch(self, id_: str, mode: str) -> Editor:
        if mode not in MODES:
            raise RequestError(_INVALID_PARAMS, f"There is no mode '{mode}'. {did_you_mean(mode, MODES)}")
        session = self._session(id_)
        session.mode = mode
        return session.editor


def _option(mode: str) -> schema.SessionConfigOptionSelect:
    options = [
        schema.SessionConfigSelectOption(value=name, name=name, description=each.description)
        for name, each in MODES.items()
    ]
    return schema.SessionConfigOptionSelect(
        id=_MODE, name="Mode", category="mode", current_value=mode, options=options
    )


async def _serve(agent: Agent) -> None:
    reader, writer = await acp.stdio_streams()
    os.dup2(2, 1)  # The protocol has its own copy. Whatever else is printed goes to the editor's log.
    await acp.run_agent(cast("acp.Agent", agent), writer, reader, observers=[agent.announce])


def command(arguments: Namespace) -> int:
    """Serve until the editor leaves."""
    agent = Agent(arguments.keys)
    if not all(stat.S_ISFIFO(mode := os.fstat(each).st_mode) or stat.S_ISSOCK(mode) for each in (0, 1)):
        raise InputError(
            "evo acp talks to an editor through pipes. Have the editor start it: docs/editors.md."
        )
    try:
        asyncio.run(_serve(agent))
    finally:
        agent.close()
    return 0
