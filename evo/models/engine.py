"""A model loaded in llama.cpp. Use it from one thread."""

import re
import threading
from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from pathlib import Path
from random import Random

import jinja2
import llama_cpp
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from evo.core.errors import InputError, ProviderError
from evo.models.decoding import decode
from evo.models.network import Network

_DEFAULT_TEMPERATURE = 0.8

_loaded: dict[Path, "Engine"] = {}


def shared(path: Path, context: int) -> "Engine":
    """The one engine of a file. It is loaded again only to make room for a longer context."""
    if path not in _loaded or _loaded[path].context < context:
        _loaded[path] = Engine(path, context)
    return _loaded[path]


class Engine:
    """Turns messages into tokens, continues them, and turns tokens into text."""

    def __init__(self, path: Path, context: int) -> None:
        self.context = context
        try:
            self._llama = llama_cpp.Llama(str(path), n_ctx=context, n_gpu_layers=-1, verbose=False)
        except ValueError as error:
            remedy = "Check that it is a whole GGUF model, and that it fits in memory at this context."
            raise InputError(f"llama.cpp cannot load {path}. {remedy}") from error
        if not (template := self._llama.metadata.get("tokenizer.chat_template")):
            raise InputError(f"{path} has no chat template. Choose an instruction-tuned model.")
        self._vocabulary = llama_cpp.llama_model_get_vocab(self._llama.model)
        eos, bos = (self._spelling(token) for token in (self._llama.token_eos(), self._llama.token_bos()))
        self._template = Jinja2ChatFormatter(template, eos_token=eos, bos_token=bos)
        self._network = Network(self._llama)
        # Guessing ahead means forgetting wrong guesses, which a recurrent model cannot do.
        recurrent = (llama_cpp.llama_model_is_recurrent, llama_cpp.llama_model_is_hybrid)
        self._guessing_room = 0 if any(test(self._llama.model) for test in recurrent) else context

    def tokenize(self, messages: list[dict[str, str]]) -> list[int]:
        """The prompt for the next turn. A control token spelt out in a message stays text."""
        held = {
            f"\0{index}\0": turn["content"]
            for index, turn in enumerate(messages)
            if "\0" in turn["content"] or self.tokens(turn["content"]) != self.tokens(turn["content"], True)
        }
        marks = {content: mark for mark, content in held.items()}
        marked = [turn | {"content": marks.get(turn["content"], turn["content"])} for turn in messages]
        try:
            prompt = self._template(messages=marked).prompt  # type: ignore[arg-type]
        except (ValueError, jinja2.TemplateError) as error:
            raise ProviderError(
                f"The model's chat template failed: {error}. Choose another model."
            ) from error
        parts = re.split(r"(\0\d+\0)", prompt)
        tokens = [token for part in parts for token in self.tokens(held.get(part, part), part not in held)]
        start = self._llama.tokenize(b"", add_bos=True)[:1]  # Empty for a model that wants no such token.
        return tokens if tokens[: len(start)] == start else start + tokens

    def generate(
        self,
        prompt: list[int],
        seed: int,
        temperature: float | None,
        threads: int,
        cancelled: threading.Event,
    ) -> Iterator[int]:
        """The tokens that continue `prompt`, until the turn ends. Take no more than the context holds."""
        llama_cpp.llama_set_n_threads(self._llama.ctx, threads, threads)
        predict = partial(self._network.predict, tuple(prompt), cancelled)
        temperature = _DEFAULT_TEMPERATURE if temperature is None else temperature
        tokens = decode(predict, prompt, Random(seed), temperature, self._guessing_room)
        return takewhile(lambda token: not llama_cpp.llama_vocab_is_eog(self._vocabulary, token), tokens)

    def text(self, tokens: list[int]) -> str:
        """What `tokens` spell."""
        return self._llama.detokenize(tokens).decode(errors="replace")

    def tokens(self, text: str, control: bool = False) -> list[int]:
        """The tokens that spell `text`. Only with `control` can they be control tokens."""
        return self._llama.tokenize(text.encode(), add_bos=False, special=control)

    def _spelling(self, token: int) -> str:
        return llama_cpp.llama_vocab_get_text(self._vocabulary, token).decode() if token >= 0 else ""
