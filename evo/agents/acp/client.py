"""Our side of a session: it writes down what the agent streams, and answers its requests for permission.

It offers no files and no terminal, because those would be served from outside the sandbox.
"""

import json
import math
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from acp import schema
from acp.connection import StreamEvent

from evo.agents.acp.permissions import Decision, Policy, ToolUse
from evo.agents.program import MAX_ACTIONS, MAX_TEXT, Account
from evo.core.model import Usage

_NAMES_A_PATH = re.compile(r"(path|file|dir|directory|cwd)s?$", re.IGNORECASE)


@dataclass
class Client:
    """The SDK calls `session_update` and `request_permission`."""

    policy: Policy
    account: Account
    counts_tokens: bool
    _calls: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Each tool call as it stands. An update holds only the fields that have changed."""
    _lines: dict[str, int] = field(default_factory=dict)
    _interrupted: bool = False
    _tokens: schema.Usage | schema.CumulativeUsage | None = None
    _usd: float | None = None

    @property
    def usage(self) -> Usage:
        """What it has reported so far. Some agents leave cached input out of all but the total."""
        total = self._tokens.total_tokens if self._tokens and self.counts_tokens else 0
        output = min((self._tokens and self._tokens.output_tokens) or 0, total)
        return Usage(total - output, output, self._usd)

    def overhear(self, event: StreamEvent) -> None:
        """Most agents count tokens in their answer to the prompt, in a field that the SDK drops."""
        if isinstance(result := event.message.get("result"), dict) and "stopReason" in result:
            with suppress(ValueError):
                self._tokens = schema.Usage.model_validate(result.get("usage"))

    async def session_update(self, session_id: str, update: object, **_: object) -> None:
        """Keep its last message, its tool calls and its usage."""
        match update:
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)):
                before = "" if self._interrupted else self.account.text
                self.account.text, self._interrupted = (before + text)[-MAX_TEXT:], False
            case schema.ToolCallStart() | schema.ToolCallProgress():
                self._note(update)
            case schema.UsageUpdate(cost=cost):
                self._tokens = update.cumulative_usage or self._tokens
                # An agent that does not know its model's price reports 0.
                if cost and cost.currency.upper() == "USD" and 0 < cost.amount < math.inf:
                    self._usd = cost.amount

    async def request_permission(
        self,
        session_id: str,
        tool_call: schema.ToolCallUpdate,
        options: list[schema.PermissionOption],
        **_: object,
    ) -> schema.RequestPermissionResponse:
        """Decide by the policy, for this request alone: after an "always" the agent would not ask again."""
        use = _use(self._merged(tool_call))
        offered = {each.kind: each.option_id for each in reversed(options)}
        yes = offered.get("allow_once", offered.get("allow_always") if self.policy.allows_anything else None)
        no = offered.get("reject_once", offered.get("reject_always"))
        decision = Decision(False, "it offers no way to allow this just once")
        if yes is not None:
            decision = await self.policy.decide(use)
        self._log(f"{'allowed' if decision.allowed else 'refused'} ({decision.why}) {use}")
        if (chosen := yes if decision.allowed else no) is None:
            return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
        return schema.RequestPermissionResponse(
            outcome=schema.AllowedOutcome(outcome="selected", option_id=chosen)
        )

    def _note(self, update: schema.ToolCall | schema.ToolCallUpdate) -> None:
        """A tool call has one line, which follows its title and its status."""
        call, actions = self._merged(update), self.account.actions
        line = f"{_use(call)} ({call.get('status', 'pending')})"
        if update.tool_call_id in self._lines:
            actions[self._lines[update.tool_call_id]] = line
        elif self._log(line):
            self._lines[update.tool_call_id] = len(actions) - 1

    def _log(self, line: str) -> bool:
        if room := len(self.account.actions) < MAX_ACTIONS:
            self.account.actions.append(line)
        return room

    def _merged(self, update: schema.ToolCall | schema.ToolCallUpdate) -> dict[str, Any]:
        self._interrupted |= update.tool_call_id not in self._calls
        call = self._calls.setdefault(update.tool_call_id, {})
        call.update(update.model_dump(exclude_none=True, exclude={"raw_output"}))
        return call


def _use(call: dict[str, Any]) -> ToolUse:
    given, content = call.get("raw_input"), call.get("content", [])
    paths = [each["path"] for each in (*call.get("locations", []), *content) if "path" in each]
    for name, value in given.items() if isinstance(given, dict) else ():
        if _NAMES_A_PATH.search(name):
            paths += [
                each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)
            ]
    written = "".join(each.get("new_text", "") for each in content)
    details = json.dumps(given, ensure_ascii=False) if given else written
    kind, name, title = call.get("kind", "other"), call.get("name", ""), call.get("title", "")
    return ToolUse(kind, name, title, tuple(dict.fromkeys(paths)), details)
