"""Text to vectors, with a sentence-embedding model in ONNX form."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from evo.core.candidate import digest
from evo.core.errors import InputError
from evo.knowledge.retrieval import Retrieval
from evo.knowledge.store import Vector

SCALE = 2048
"""Vectors are whole numbers of this length. Their dot products are then exact in 32-bit floats, in whatever
order a store adds them up, so every store gives the same scores."""
MAX_TOKENS = 256
_WEIGHTS, _TOKENIZER = "onnx/model.onnx", "tokenizer.json"
_NEEDS = f"It needs {_WEIGHTS} and {_TOKENIZER}."


class Embedder:
    """The model that `retrieval.model` names. `id` is a hash of its files."""

    def __init__(self, retrieval: Retrieval) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is on by default, and is read as the library starts.
        import onnxruntime

        weights, tokenizer = (_file(retrieval, name) for name in (_WEIGHTS, _TOKENIZER))
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # Tests need the cores.
        try:
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(MAX_TOKENS)
            self.size = len(self("size " * MAX_TOKENS))
        except Exception as error:  # Neither library has a base class for its errors.
            raise InputError(
                f"retrieval.model: {retrieval.model} does not run as an embedding model: {error}"
            ) from None
        self.id = digest([_hash(weights), _hash(tokenizer), SCALE, MAX_TOKENS])

    def __call__(self, text: str) -> Vector:
        """The mean of the tokens' vectors. Texts go singly, as padding in a batch would change last bits."""
        tokens = self._tokenizer.encode(text)
        given = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask}
        given["token_type_ids"] = tokens.type_ids
        feed = {each.name: np.array([given[each.name]], np.int64) for each in self._session.get_inputs()}
        mean = np.atleast_2d(self._session.run(None, feed)[0][0]).mean(axis=0, dtype=np.float64)
        return [round(each) for each in (mean * SCALE / (np.linalg.norm(mean) or 1)).tolist()]


def _file(retrieval: Retrieval, name: str) -> Path:
    if folder := retrieval.model_folder:
        if not (folder / name).is_file():
            raise InputError(f"retrieval.model: {folder} is not an embedding model. {_NEEDS}")
        return folder / name
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", retrieval.model):
        raise InputError(
            f"retrieval.model: '{retrieval.model}' is neither a folder nor a Hub repository as owner/repo."
        )
    return _download(retrieval.model, name)


def _download(repo: str, name: str) -> Path:
    """The Hub is asked only for what is not here yet."""
    from huggingface_hub import constants, hf_hub_download

    constants.HF_HUB_DISABLE_TELEMETRY = True  # Its variable is read on import, which may be long past.
    with suppress(FileNotFoundError, ValueError):
        return Path(hf_hub_download(repo, name, local_files_only=True))
    try:
        return Path(hf_hub_download(repo, name))
    except Exception as error:  # The Hub's client lets its HTTP library's errors through.
        cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"retrieval.model: cannot fetch {name} of {repo}: {cause}. Check the name and the connection, "
            f"or name a folder. {_NEEDS}"
        ) from None


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
