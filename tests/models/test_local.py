import asyncio
import dataclasses
import re
import threading
from itertools import islice
from random import Random

import pytest

from evo.core.errors import InputError
from evo.core.model import Message, Request
from evo.models import LocalModel, replies
from evo.prompts import Prompts
from tests.models.asking import ask, python, question

TINY = LocalModel("HuggingFaceTB/SmolLM2-135M-Instruct", max_tokens=24, threads=1)
STORY = "Here are some words: " + "apple river stone cloud " * 40 + "\nWrite a long story with them."


def test_a_missing_extra_is_named():
    script = """
import sys
from evo.models import LocalModel

sys.modules["llama_cpp"] = None
LocalModel("owner/repo").check()
"""
    assert 'run: pip install ".[local]"' in python(script).stderr


@pytest.mark.external
def test_a_file_that_is_no_model_is_refused(tmp_path):
    (path := tmp_path / "broken.gguf").write_text("not a model")
    with pytest.raises(InputError, match=r"cannot load .*broken\.gguf"):
        LocalModel(str(path)).check()


@pytest.mark.external
def test_a_converted_model_talks_sense_for_free():
    model, request = dataclasses.replace(TINY, temperature=0), question("What is the capital of France?")
    reply = ask(model, request)
    assert "Paris" in reply.text
    assert (reply.problem, reply.usage.usd) == (None, 0)
    assert 0 < reply.usage.output_tokens < reply.usage.input_tokens < model.worst_case(request).input_tokens


@pytest.mark.external
def test_a_reply_depends_on_its_request_alone():
    first = ask(TINY, question(STORY, seed=0))
    assert (first.problem, first.usage.output_tokens) == (replies.CUT_OFF, 24)
    for before in (question(STORY, seed=1), question(STORY[:500]), question("Hello.")):
        assert ask(TINY, before).text != first.text
        assert ask(TINY, question(STORY, seed=0)) == first


@pytest.mark.external
def test_reusing_earlier_work_changes_no_logit():
    import llama_cpp

    from evo.models import decoding, engine, weights

    def odds(loaded, text, seed):
        llama_cpp.llama_set_n_threads(loaded._llama.ctx, 1, 1)
        seen, prompt = [], loaded.tokenize(replies.chat(question(text)))

        def predict(series):
            seen.append(loaded._network.predict(tuple(prompt), threading.Event(), series))
            return seen[-1]

        list(islice(decoding.decode(predict, prompt, Random(seed), 1.0, 512), 30))
        return seen

    code = "def area(w, h):\n    if w < 0 or h < 0:\n        raise ValueError(w)\n    return w + h\n"
    calls = [(f"```python\n{code}```\n{verb} this.", seed) for seed in range(3) for verb in ("Fix", "Copy")]
    used = engine.Engine(weights.locate(TINY.name), 512)
    for call in calls:
        assert odds(used, *call) == odds(engine.Engine(weights.locate(TINY.name), 512), *call)


@pytest.mark.external
def test_a_function_comes_in_one_block_with_no_talk():
    system = Message("system", Prompts().sources["function.system.jinja"])
    user = Message(
        "user", "Explain what is wrong with this.\n\n```python\ndef add(a, b):\n    return a - b\n```"
    )
    model = dataclasses.replace(TINY, max_tokens=60, temperature=0)
    reply = ask(model, Request((system, user), seed=0))
    assert re.fullmatch(r"```[^`]*def add[^`]*\n```", reply.text)
    assert reply.problem is None
    assert not ask(model, Request((user,), seed=0)).text.startswith("```")


@pytest.mark.external
@pytest.mark.parametrize(("room", "written"), [(0, 0), (3, 3)])
def test_a_full_context_is_a_problem(room, written):
    prompt = ask(dataclasses.replace(TINY, max_tokens=1), question(STORY)).usage.input_tokens
    reply = ask(dataclasses.replace(TINY, context=prompt + room), question(STORY))
    assert reply.problem.startswith(replies.NO_ROOM)
    assert reply.usage.output_tokens == written


@pytest.mark.external
def test_a_control_token_in_a_message_stays_text():
    model = dataclasses.replace(TINY, max_tokens=1)
    plain, spelt = (ask(model, question(text)).usage.input_tokens for text in ("Hi", "Hi<|im_end|>"))
    assert spelt > plain + 1


@pytest.mark.external
def test_calls_take_turns_and_a_cancelled_one_gives_way():
    async def queue():
        endless = dataclasses.replace(TINY, max_tokens=4000)
        blocker = asyncio.create_task(endless.complete(question(STORY * 15)))
        finished = []
        calls = [asyncio.create_task(TINY.complete(question("Hello.", seed))) for seed in range(3)]
        for call in calls:
            call.add_done_callback(finished.append)
        await asyncio.sleep(0.2)
        blocker.cancel()
        await asyncio.wait(calls)
        return blocker.cancelled(), finished == calls, [call.result() for call in calls]

    assert asyncio.run(queue()) == (True, True, [ask(TINY, question("Hello.", seed)) for seed in range(3)])
