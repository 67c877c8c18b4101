"""A reader for each format of output. Input tokens include cached ones, and output tokens reasoning."""

from collections.abc import Callable
from typing import Any, Literal

from evo.agents.cli.told import Told, count, dollars, events, parsed
from evo.core.model import Usage

Format = Literal["text", "claude", "codex", "gemini", "opencode", "mini"]

_CLAUDE_INPUT = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
_GEMINI_LIMITS = ("FatalTurnLimitedError", "INVALID_STREAM")
_MINI_LIMITS = ("LimitsExceeded", "TimeExceeded", "RepeatedFormatError")


def _text(output: str) -> Told:
    """Plain words. A last line of JSON with `usage` is the command's report, and no part of them."""
    before, _, last = output.rstrip().rpartition("\n")
    match parsed(last):
        case {"usage": dict(used)} as report:
            usd = 0.0 if used.get("usd") == 0 else dollars(used.get("usd"))
            usage = Usage(count(used, "input_tokens"), count(used, "output_tokens"), usd)
            problem = str(report.get("problem") or "")[:500] or None
            return Told(before.strip(), usage=usage, ended=True, problem=problem)
    return Told(output.strip(), ended=True)


def _claude(output: str) -> Told:
    """`claude --print --output-format=stream-json --verbose`."""
    told = Told()
    for event in events(output):
        match event:
            case {"type": "assistant", "message": {"content": list(blocks)}} if not event.get("error"):
                for block in blocks:
                    match block:
                        case {"type": "text", "text": str(text)}:
                            told.text = text
                        case {"type": "tool_use", "name": name, "input": arguments}:
                            told.act(name, arguments)
            case {"type": "system", "subtype": "api_retry"}:
                told.complaint = f"{event.get('error')} (status {event.get('error_status')})"
            case {"type": "result", "subtype": str(subtype), "modelUsage": dict(by_model)}:
                # Its `usage` leaves out the calls of subagents.
                read = sum(count(each, *_CLAUDE_INPUT) for each in by_model.values())
                written = sum(count(each, "outputTokens") for each in by_model.values())
                told.usage, told.ended = Usage(read, written, dollars(event.get("total_cost_usd"))), True
                if event.get("is_error") or subtype != "success":
                    cause = event.get("result") or " ".join(map(str, event.get("errors") or [subtype]))
                    told.stop(str(cause), limit=subtype.startswith("error_max_"))
    return told


def _codex(output: str) -> Told:
    """`codex exec --json`."""
    told = Told()
    tools: dict[str, tuple[object, object]] = {}
    for event in events(output):
        match event:
            case {"item": {"type": "agent_message", "text": str(text)}}:
                told.text = text
            case {"type": "error", "message": str(message)}:
                told.complaint = message
            case {"item": {"id": str(key), "type": kind} as item} if kind not in ("reasoning", "error"):
                what = (item[name] for name in ("command", "changes", "tool", "query") if name in item)
                tools[key] = (kind, next(what, {}))  # An item is told at its start and at its end.
            case {"type": "turn.completed", "usage": used}:
                told.usage = Usage(count(used, "input_tokens"), count(used, "output_tokens"), None)
                told.ended = True
            case {"type": "turn.failed", "error": {"message": str(message)}}:
                told.stop(message)
    for each in tools.values():
        told.act(*each)
    return told


def _gemini(output: str) -> Told:
    """`gemini --output-format=stream-json`."""
    told, afresh = Told(), False
    for event in events(output):
        match event:
            case {"type": "message", "role": "assistant", "content": str(piece)}:
                told.text, afresh = piece if afresh else told.text + piece, False
            case {"type": "tool_use", "tool_name": name}:
                told.act(name, event.get("parameters"))
                afresh = True
            case {"type": "error", "message": str(message)}:
                told.complaint = message
            case {"type": "result", "status": status}:
                stats, told.ended = event.get("stats"), True
                # Only the total has the reasoning.
                read, total = count(stats, "input_tokens"), count(stats, "total_tokens")
                told.usage = Usage(read, max(total - read, count(stats, "output_tokens")), None)
                match event.get("error"):
                    case {"type": kind, "message": str(message)}:
                        told.stop(message, limit=kind in _GEMINI_LIMITS)
                    case _ if status != "success":  # The model gave an empty or a blocked reply.
                        told.stop(told.complaint or "it gave no reason.", limit=True)
    return told


def _opencode(output: str) -> Told:
    """`opencode run --format=json`."""
    told, total, delegated = Told(), Usage(), False
    for event in events(output):
        match event:
            case {"type": "text", "part": {"text": str(text)}}:
                told.text, told.failure, told.problem = text, None, None  # It got over any error.
            case {"type": "tool_use", "part": {"tool": tool, "state": dict(state)}}:
                told.act(tool, state.get("input"))
                delegated |= tool == "task"
            case {"type": "step_finish", "part": {"tokens": dict(used)} as part}:
                read = count(used, "input") + count(used.get("cache"), "read", "write")
                if read:
                    total += Usage(read, count(used, "output", "reasoning"), dollars(part.get("cost")))
                told.ended = True
            case {"type": "error", "error": {"name": name, "data": dict(data)}}:
                told.complaint = f"{name}: {data.get('message', '')}"
                told.stop(told.complaint, limit=name == "MessageOutputLengthError")
    told.usage = total if total.tokens and not delegated else None  # A subagent's steps are not told.
    return told


def _mini(output: str) -> Told:
    """The trajectory that `mini --output` writes anew after each step."""
    told, total, said = Told(), Usage(), []
    match parsed(output):
        case {"messages": list(messages)}:
            pass
        case _:
            return told
    for message in messages:
        match message:
            case {"role": "exit", "content": str(text), "extra": {"exit_status": status}}:
                told.ended = True
                if status == "Submitted":
                    told.text = text.strip() or told.text
                else:
                    told.stop(text or str(status), limit=status in _MINI_LIMITS)
            case {"extra": {"response": {"choices": [{"message": dict(reply)}, *_]} as response} as extra}:
                used = response.get("usage")
                read, written = count(used, "prompt_tokens"), count(used, "completion_tokens")
                told.usage = total = total + Usage(read, written, dollars(extra.get("cost")))
                # A reply with no command is an error to mini, and often the very answer that was asked for.
                said.append(str(reply.get("content") or ""))
                told.text = "\n\n".join(filter(None, said)) or told.text
                for command in _commands(extra.get("actions")):
                    told.act("bash", command)
                    said = []
    return told


def _commands(actions: Any) -> list[object]:
    listed = actions if isinstance(actions, list) else []
    return [each.get("command") for each in listed if isinstance(each, dict)]


READERS: dict[Format, Callable[[str], Told]] = {
    "text": _text,
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "opencode": _opencode,
    "mini": _mini,
}
