"""A model loaded in llama.cpp. Use it from one thread."""

import re
import threading
from pathlib import Path

import jinja2
import llama_cpp
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from evo.core.errors import InputError, ProviderError

# Rounding depends on how a prompt is cut into batches. Always cutting at the same places, and reusing only
# whole batches of the previous prompt, makes a reply independent of what was asked before it.
_BATCH = 64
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
        self._remembered: list[list[int]] = []

    def tokenize(self, messages: list[dict[str, str]]) -> list[int]:
        """The prompt for the next turn. A control token spelt out in a message stays text."""
        held = {
            f"\0{index}\0": turn["content"]
            for index, turn in enumerate(messages)
            if "\0" in turn["content"] or self._tokens(turn["content"]) != self._tokens(turn["content"], True)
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
        tokens = [token for part in parts for token in self._tokens(held.get(part, part), part not in held)]
        start = self._llama.tokenize(b"", add_bos=True)[:1]  # Empty for a model that wants no such token.
        return tokens if tokens[: len(start)] == start else start + tokens

    def generate(
        self,
        prompt: list[int],
        limit: int,
        seed: int,
        temperature: float | None,
        threads: int,
        cancelled: threading.Event,
    ) -> list[int]:
        """Up to `limit` tokens that continue `prompt`; fewer if the turn ends or the call is cancelled."""
        llama_cpp.llama_set_n_threads(self._llama.ctx, threads, threads)
        *batches, last = (prompt[start : start + _BATCH] for start in range(0, len(prompt), _BATCH))
        self._rewind(batches)
        for batch in batches[len(self._remembered) :]:
            if cancelled.is_set():
                return []
            self._llama.eval(batch)
            self._remembered.append(batch)
        self._llama.set_seed(seed)
        tokens: list[int] = []
        temperature = _DEFAULT_TEMPERATURE if temperature is None else temperature
        for token in self._llama.generate(last, temp=temperature, reset=False):
            if cancelled.is_set() or llama_cpp.llama_vocab_is_eog(self._vocabulary, token):
                break
            tokens.append(token)
            if len(tokens) == limit:
                break
        return tokens

    def text(self, tokens: list[int]) -> str:
        """What `tokens` spell."""
        return self._llama.detokenize(tokens).decode(errors="replace")

    def _rewind(self, batches: list[list[int]]) -> None:
        """Forget all but the leading batches that the previous prompt shares with this one."""
        while self._remembered != batches[: len(self._remembered)]:
            self._remembered.pop()
        memory = llama_cpp.llama_get_memory(self._llama.ctx)
        if not llama_cpp.llama_memory_seq_rm(memory, -1, len(self._remembered) * _BATCH, -1):
            self._remembered.clear()  # A recurrent model can only forget everything.
            llama_cpp.llama_memory_clear(memory, True)
        self._llama.n_tokens = len(self._remembered) * _BATCH

    def _tokens(self, text: str, control: bool = False) -> list[int]:
        return self._llama.tokenize(text.encode(), add_bos=False, special=control)

    def _spelling(self, token: int) -> str:
        return llama_cpp.llama_vocab_get_text(self._vocabulary, token).decode() if token >= 0 else ""
