"""Safetensors of the SmolLM2 kind, as a quantised GGUF file.

A model's `description` is its config.json, tokenizer.json and tokenizer_config.json, in that order.
"""

import ctypes
import json
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import gguf
import llama_cpp
import numpy as np
from numpy.typing import NDArray

from evo.core.errors import InputError, did_you_mean

_QUANTS = ("Q4_0", "Q4_K_M", "Q5_K_M", "Q6_K", "Q8_0")
_TINY = 1_000_000_000  # Parameters. Four bits a weight ruin a smaller model.
_STORED_AS = {"bfloat16": np.uint16, "float16": np.float16, "float32": np.float32}

_Json = dict[str, Any]


def check(name: str, description: Sequence[Path], quant: str) -> None:
    """Raise `InputError` unless the model with this `description` can be converted faithfully."""
    if quant and quant not in _QUANTS:
        raise InputError(f"evo cannot quantise {name} as {quant}. {did_you_mean(quant, _QUANTS)}")
    config, tokenizer, chat = _read(description)
    steps = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    extras = any(config.get(key) for key in ("rope_scaling", "attention_bias", "mlp_bias"))
    fits = {
        "architecture": config.get("model_type") == "llama" and "rope_theta" in config and not extras,
        "number format": config.get("torch_dtype") in _STORED_AS and "quantization_config" not in config,
        "tokenizer": [step["type"] for step in steps] == ["Digits", "ByteLevel"]
        and not tokenizer.get("normalizer")
        and len(tokenizer["model"]["vocab"]) == config.get("vocab_size"),
        "chat template": isinstance(chat.get("chat_template"), str),
    }
    if misfits := [part for part, fitting in fits.items() if not fitting]:
        raise InputError(
            f"{name} holds no GGUF model, and evo converts only instruction-tuned models of SmolLM2's kind "
            f"(this one differs in its {misfits[0]}). Name a GGUF repository; many end in -GGUF."
        )


def to_gguf(description: Sequence[Path], shards: Sequence[Path], quant: str, folder: Path) -> Path:
    """Write the model into `folder` and return its file. An empty `quant` is chosen by the model's size."""
    config, tokenizer, chat = _read(description)
    tensors = dict(pair for shard in shards for pair in _tensors(shard, _STORED_AS[config["torch_dtype"]]))
    whole, quantised = folder / "whole.gguf", folder / "quantised.gguf"
    writer = gguf.GGUFWriter(whole, "llama")
    _describe_network(writer, config)
    _describe_tokenizer(writer, config, tokenizer, chat)
    _write(writer, config, tensors)
    tiny = sum(tensor.size for tensor in tensors.values()) < _TINY
    _quantise(whole, quantised, quant or ("Q8_0" if tiny else "Q4_K_M"))
    return quantised


def _read(description: Sequence[Path]) -> list[_Json]:
    return [json.loads(file.read_bytes()) for file in description]


def _tensors(shard: Path, stored_as: type) -> Iterator[tuple[str, NDArray[Any]]]:
    """Views of the file. The safetensors library cannot hand bfloat16 to numpy."""
    data = np.memmap(shard, np.uint8, "r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    for name, entry in json.loads(data[8:start].tobytes()).items():
        if name.endswith(".weight"):
            begin, end = entry["data_offsets"]
            yield name, data[start + begin : start + end].view(stored_as).reshape(entry["shape"])


def _describe_network(writer: gguf.GGUFWriter, config: _Json) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _describe_tokenizer(writer: gguf.GGUFWriter, config: _Json, tokenizer: _Json, chat: _Json) -> None:
    ids, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(ids, key=ids.get)
    control = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in control else gguf.TokenType.NORMAL for t in tokens]
    )
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])


def _write(writer: gguf.GGUFWriter, config: _Json, tensors: dict[str, NDArray[Any]]) -> None:
    """List the tensors first, so that only one at a time is in memory."""
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in tensors.items():
        dtype = _written_as(tensor)
        known_as = f"{names[name.removesuffix('.weight')]}.weight"
        writer.add_tensor_info(known_as, tensor.shape, dtype, tensor.size * dtype.itemsize)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in tensors.items():
        if tensor.dtype == np.uint16:  # A bfloat16 is the upper half of a float32.
            tensor = (tensor.astype(np.uint32) << 16).view(np.float32)
        if count := heads.get(name.split(".")[-2]):  # llama.cpp rotates neighbours, not a head's halves.
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        writer.write_tensor_data(tensor.astype(_written_as(tensor)))
    writer.close()


def _written_as(tensor: NDArray[Any]) -> np.dtype[Any]:
    return np.dtype(np.float16 if tensor.ndim == 2 else np.float32)


def _quantise(source: Path, target: Path, quant: str) -> None:
    logging.getLogger("llama-cpp-python").setLevel(logging.CRITICAL)
    settings = llama_cpp.llama_model_quantize_default_params()
    settings.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{quant}")
    if llama_cpp.llama_model_quantize(bytes(source), bytes(target), ctypes.byref(settings)):
        raise OSError(f"llama.cpp could not write it as {quant}")
