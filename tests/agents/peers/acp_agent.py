"""An ACP agent on the official SDK that does as its arguments say. It asks before each tool, and obeys.

python acp_agent.py --edit shop/cart.py 'amount -=' 'amount +=' --tokens 900 100 --usd 0.02
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

import acp
from acp import schema

parser = argparse.ArgumentParser()
parser.add_argument("--edit", nargs=3, action="append", default=[], metavar=("PATH", "OLD", "NEW"))
parser.add_argument("--ask", type=json.loads, action="append", default=[], help="a tool call's fields")
parser.add_argument("--offer", default="allow_always,allow_once,reject_always,reject_once")
parser.add_argument("--say", help="its last message; by default the options that were chosen")
parser.add_argument("--tokens", nargs=2, type=int, metavar=("INPUT", "OUTPUT"))
parser.add_argument("--usd", type=float)
parser.add_argument("--currency", default="USD")
parser.add_argument("--stop", default="end_turn")
parser.add_argument("--version", type=int, default=acp.PROTOCOL_VERSION)
parser.add_argument("--login", action="store_true", help="want `authenticate`, and PEER_KEY")
parser.add_argument("--junk", action="store_true")
parser.add_argument("--fail", type=int, help="answer the prompt with this error code")
parser.add_argument("--then", choices=["crash", "wait", "hang"])
told = parser.parse_args()


class Counted(schema.PromptResponse):
    """As the well-known agents answer."""

    usage: schema.Usage | None = None


class Agent:
    def on_connect(self, client):
        self.client, self.logged_in, self.cancelled = client, not told.login, asyncio.Event()

    async def initialize(self, client_capabilities, **_):
        assert client_capabilities == schema.ClientCapabilities()
        methods = [schema.AuthMethodAgent(id="key", name="A key")]
        return schema.InitializeResponse(protocol_version=told.version, auth_methods=methods)

    async def authenticate(self, method_id, **_):
        self.logged_in = method_id == "key" and "PEER_KEY" in os.environ
        return schema.AuthenticateResponse()

    async def new_session(self, cwd, **_):
        if not self.logged_in:
            raise acp.RequestError.auth_required()
        self.root = Path(cwd)
        return schema.NewSessionResponse(session_id="s")

    async def set_config_option(self, config_id, value, **_):
        if config_id != "model":
            raise acp.RequestError.invalid_params()
        told.say = f"I am {value}."
        return schema.SetSessionConfigOptionResponse(config_options=[])

    async def cancel(self, **_):
        self.cancelled.set()

    async def prompt(self, **_):
        if told.junk:
            update = {"sessionId": "s", "update": {"sessionUpdate": "not_yet_invented"}}
            newer = json.dumps({"jsonrpc": "2.0", "method": "session/update", "params": update})
            os.write(STDOUT, b'Welcome!\n\xff\xfe\n[1]\n{"level": "info"}\n\n' + newer.encode() + b"\n")
        await self.say("Let me look.")
        chosen = [await self.edit(f"edit{number}", *each) for number, each in enumerate(told.edit)]
        chosen += [await self.ask(f"ask{number}", **each) for number, each in enumerate(told.ask)]
        for character in " ".join(chosen) if told.say is None else told.say:
            await self.say(character)
        if told.usd is not None:
            cost = schema.Cost(amount=told.usd, currency=told.currency)
            await self.tell(schema.UsageUpdate(used=7, size=9, cost=cost))
        await self.misbehave()
        usage = told.tokens and schema.Usage(total_tokens=sum(told.tokens), output_tokens=told.tokens[1])
        return Counted(stop_reason="cancelled" if self.cancelled.is_set() else told.stop, usage=usage)

    async def misbehave(self):
        if told.fail:
            raise acp.RequestError(told.fail, "The model said no")
        if told.then == "crash":
            print("Out of cheese", file=sys.stderr, flush=True)
            os._exit(3)
        if told.then == "wait":
            await self.cancelled.wait()
        if told.then == "hang":
            subprocess.run([sys.executable, "-c", "import time; time.sleep(600)", told.say], check=False)

    async def edit(self, call, path, old, new):
        file = self.root / path
        chosen = await self.ask(call, title=f"Edit {path}", kind="edit", locations=[{"path": str(file)}])
        if allowed := chosen.startswith("allow"):
            file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))
        await self.tell(
            schema.ToolCallProgress(tool_call_id=call, status="completed" if allowed else "failed")
        )
        return chosen

    async def ask(self, call, **fields):
        """The request names the call by its id alone, as the protocol allows."""
        await self.tell(schema.ToolCallStart(tool_call_id=call, **fields))
        options = [schema.PermissionOption(option_id=k, name=k, kind=k) for k in told.offer.split(",")]
        answer = await self.client.request_permission(
            session_id="s", tool_call=schema.ToolCallUpdate(tool_call_id=call), options=options
        )
        return getattr(answer.outcome, "option_id", "cancelled")

    async def say(self, text):
        await self.tell(schema.AgentMessageChunk(content=schema.TextContentBlock(type="text", text=text)))

    async def tell(self, update):
        await self.client.session_update(session_id="s", update=update)


STDOUT = os.dup(1)
asyncio.run(acp.run_agent(Agent()))
