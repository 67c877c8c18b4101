"""Running batches on llama.cpp, without doing again what was done for an earlier reply."""

import ctypes
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError

import llama_cpp
import numpy as np
from cachetools import LRUCache

from evo.core.errors import ProviderError
from evo.models.decoding import Batch, Odds, Series, odds_of, reusable

_MOST_PREDICTIONS = 10_000
_MOST_SAVED_BYTES = 2**30

Prompt = tuple[int, ...]
State = ctypes.Array[ctypes.c_uint8]


class Network:
    """Remembers its latest predictions, and the states that it left for other prompts."""

    def __init__(self, llama: llama_cpp.Llama) -> None:
        self._llama = llama
        self._memory = llama_cpp.llama_get_memory(llama.ctx)
        self._prompt: Prompt = ()
        self._read: Series = ()
        self._predicted: LRUCache[Series, list[Odds]] = LRUCache(_MOST_PREDICTIONS)
        self._saved: dict[Prompt, tuple[Series, State]] = {}

    def predict(self, prompt: Prompt, cancelled: threading.Event, series: Series) -> Sequence[Odds]:
        """The predictions of the last batch of `series`, which begins with `prompt`."""
        if series not in self._predicted:
            _give_way(cancelled)
            if prompt != self._prompt:
                self._turn_to(prompt, series)
            self._rewind(series)
            for batch in series[len(self._read) :]:
                self._run(batch)
                _give_way(cancelled)  # Not before the batch: until it has run, the one before is cut short.
            self._predicted[series] = [self._odds(row) for row in range(-series[-1].predictions, 0)]
        return self._predicted[series]

    def _turn_to(self, prompt: Prompt, series: Series) -> None:
        """Save the present state, and take up the one that holds the most of `series`."""
        context = self._llama.ctx
        present = (ctypes.c_uint8 * llama_cpp.llama_state_seq_get_size(context, 0))()
        llama_cpp.llama_state_seq_get_data(context, present, len(present), 0)
        self._saved[self._prompt] = self._read, present
        read, state = max(self._saved.values(), key=lambda saved: reusable(saved[0], series))
        llama_cpp.llama_memory_clear(self._memory, False)
        self._read = read if llama_cpp.llama_state_seq_set_data(context, state, len(state), 0) else ()
        self._prompt = prompt
        self._saved.pop(prompt, None)
        while sum(len(state) for _, state in self._saved.values()) > _MOST_SAVED_BYTES:
            del self._saved[next(iter(self._saved))]

    def _rewind(self, series: Series) -> None:
        """Forget all that has been read but the leading batches of `series`."""
        kept = reusable(self._read, series)
        if not llama_cpp.llama_memory_seq_rm(self._memory, 0, series[kept].start, -1):
            kept = 0  # A recurrent model can only forget everything.
            llama_cpp.llama_memory_clear(self._memory, True)
        self._read = series[:kept]

    def _run(self, batch: Batch) -> None:
        count = len(batch.tokens)
        llama_cpp.llama_memory_seq_rm(self._memory, 0, batch.start, -1)
        tokens = (llama_cpp.llama_token * count)(*batch.tokens)
        native = llama_cpp.llama_batch_get_one(tokens, count)
        native.logits = (ctypes.c_int8 * count)(*(row >= count - batch.predictions for row in range(count)))
        if status := llama_cpp.llama_decode(self._llama.ctx, native):
            self._read = ()
            raise ProviderError(
                f"llama.cpp failed with status {status}. Check that the model fits in memory."
            )
        self._read += (batch,)

    def _odds(self, row: int) -> Odds:
        logits = llama_cpp.llama_get_logits_ith(self._llama.ctx, row)
        return odds_of(np.ctypeslib.as_array(logits, (self._llama.n_vocab(),)))


def _give_way(cancelled: threading.Event) -> None:
    if cancelled.is_set():
        raise CancelledError
