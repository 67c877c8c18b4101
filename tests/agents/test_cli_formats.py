"""The readers of commands' output, on short samples in the shape of each program's own."""

import json

import pytest

from evo.agents.cli.formats import READERS
from evo.core.model import Usage


def lines(*events):
    return "A warning that is no JSON\r\n" + "".join(
        f"{json.dumps(e, ensure_ascii=False)}\r\n" for e in events
    )


def claude_says(block, **more):
    return {"type": "assistant", "message": {"content": [block]}, **more}


def claude_ends(subtype="success", **more):
    used = {"inputTokens": 5, "cacheReadInputTokens": 40, "cacheCreationInputTokens": 5, "outputTokens": 10}
    return {"type": "result", "subtype": subtype, "modelUsage": {"big": used, "small": used}, **more}


def opencode_step(cost):
    used = {"input": 5, "output": 7, "reasoning": 3, "cache": {"read": 40, "write": 5}}
    return {"type": "step_finish", "part": {"tokens": used, "cost": cost}}


def opencode_uses(tool):
    return {"type": "tool_use", "part": {"tool": tool, "state": {"input": {"command": "ls"}}}}


def mini_says(text, *commands, cost=0.25):
    used = {"prompt_tokens": 50, "completion_tokens": 10}
    response = {"choices": [{"message": {"content": text}}], "usage": used}
    return {"extra": {"response": response, "cost": cost, "actions": [{"command": c} for c in commands]}}


def mini(*messages, status="Submitted", said=""):
    end = {"role": "exit", "content": said, "extra": {"exit_status": status}}
    return json.dumps({"messages": [{"role": "user", "content": "Mend it."}, *messages, end]}, indent=2)


LAST = "All\u2028done."
LS = {"id": "item_1", "type": "command_execution", "command": "ls"}
WHOLE = {
    "claude": lines(
        claude_says({"type": "text", "text": "Let me look."}),
        claude_says({"type": "tool_use", "name": "Bash", "input": {"command": "ls"}}),
        claude_says({"type": "text", "text": LAST}),
        claude_ends(total_cost_usd=0.5, is_error=False, result=LAST),
    ),
    "codex": lines(
        {"type": "error", "message": "Reconnecting... 1/5"},
        {"type": "item.completed", "item": {"id": "item_0", "type": "reasoning", "text": "Hm."}},
        {"type": "item.started", "item": LS},
        {"type": "item.completed", "item": LS},
        {"type": "item.completed", "item": {"id": "item_2", "type": "agent_message", "text": LAST}},
        {
            "type": "turn.completed",
            "usage": {"input_tokens": 100, "cached_input_tokens": 80, "output_tokens": 20},
        },
    ),
    "gemini": lines(
        {"type": "message", "role": "user", "content": "Mend it."},
        {"type": "message", "role": "assistant", "content": "Let me look."},
        {"type": "tool_use", "tool_name": "run_shell_command", "parameters": {"command": "ls"}},
        *({"type": "message", "role": "assistant", "content": piece} for piece in (LAST[:2], LAST[2:])),
        {
            "type": "result",
            "status": "success",
            "stats": {"total_tokens": 120, "input_tokens": 100, "output_tokens": 15, "cached": 80},
        },
    ),
    "opencode": lines(
        opencode_uses("bash"),
        opencode_step(0.25),
        {"type": "text", "part": {"text": LAST}},
        opencode_step(0.25),
    ),
    "mini": mini(mini_says("Let me look.", "ls"), mini_says(LAST)),
}


@pytest.mark.parametrize("name", WHOLE)
def test_a_whole_turn_gives_its_last_word_its_tools_and_all_its_tokens(name):
    told = READERS[name](WHOLE[name])
    assert (told.text, told.ended, told.problem, told.failure) == (LAST, True, None, None)
    assert told.usage == Usage(100, 20, None if name in ("codex", "gemini") else 0.5)
    [action] = told.actions
    assert '"ls"' in action


@pytest.mark.parametrize("name", READERS)
def test_output_that_is_cut_off_or_of_another_format_raises_nothing(name):
    for output in WHOLE.values():
        for end in range(0, len(output), 23):
            READERS[name](output[:end])
    READERS[name]("[" * 100_000)


def codex_fails(message):
    return lines({"type": "turn.failed", "error": {"message": message}})


def gemini_fails(kind):
    return lines({"type": "result", "status": "error", "error": {"type": kind, "message": "the cause"}})


def opencode_fails(name):
    return lines({"type": "error", "error": {"name": name, "data": {"message": "the cause"}}})


@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("claude", lines(claude_ends("error_max_budget_usd", is_error=True, errors=["the cause"]))),
        ("claude", lines(claude_ends(is_error=True, result="Prompt is too long: the cause"))),
        ("codex", codex_fails("No room in the model's context window: the cause")),
        ("gemini", gemini_fails("FatalTurnLimitedError")),
        ("opencode", opencode_fails("ContextOverflowError")),
        ("mini", mini(status="LimitsExceeded", said="the cause")),
        ("mini", mini(status="ContextWindowExceededError", said="ContextWindowExceededError: the cause")),
    ],
)
def test_a_limit_of_its_own_is_the_turns_problem(name, output):
    told = READERS[name](output)
    assert "the cause" in told.problem
    assert told.failure is None


@pytest.mark.parametrize(
    ("name", "output"),
    [
        (
            "claude",
            lines(
                claude_says({"type": "text", "text": "the cause"}, error="authentication_failed"),
                claude_ends(is_error=True, result="the cause", modelUsage={}),
            ),
        ),
        ("codex", codex_fails("the cause")),
        ("gemini", gemini_fails("unknown")),
        ("opencode", opencode_fails("APIError")),
        ("mini", mini(status="AuthenticationError", said="the cause")),
    ],
)
def test_a_refusal_by_the_provider_is_a_failure_that_cost_nothing(name, output):
    told = READERS[name](output)
    assert "the cause" in told.failure
    assert (told.problem, told.worked) == (None, False)


@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("claude", lines(claude_ends(total_cost_usd=0))),
        ("opencode", lines(opencode_step(0.25), opencode_step(0))),
        ("mini", mini(mini_says("", cost=0.0))),
        *(("text", f'{{"usage": {{"usd": {usd}}}}}') for usd in ("null", "NaN", "Infinity", "-1", '"1"')),
    ],
)
def test_a_cost_that_is_not_known_is_never_zero(name, output):
    assert READERS[name](output).usage.usd is None


def test_opencodes_usage_is_unknown_once_a_subagent_has_worked():
    assert READERS["opencode"](lines(opencode_uses("task"), opencode_step(0.25))).usage is None


def test_an_answer_that_mini_took_for_a_slip_is_kept():
    told = READERS["mini"](mini(mini_says("Looking.", "ls"), mini_says("A > B"), mini_says("Bye.", "echo")))
    assert told.text == "A > B\n\nBye."


def test_plain_text_keeps_json_that_is_no_report_and_may_say_that_it_is_free():
    assert READERS["text"]('{"ranking": [1, 2]}\n').text == '{"ranking": [1, 2]}'
    assert READERS["text"]('Done.\r\n{"usage": {"usd": 0}}\r\n').usage == Usage(0, 0, 0.0)
