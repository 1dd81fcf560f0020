"""Rewrites a SmolLM2 model's safetensors as a 4-bit GGUF file, with no need for torch."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from bot.partner.models.client import ModelUnavailable

SOURCE_FILES = ("tokenizer.json", "tokenizer_config.json", "model.safetensors")
_VOCABULARY_SIZE = 49152
# llama.cpp has its fastest kernels for Q4_0. These tensors are few, and the ones that rounding hurts most.
_KEPT_AT_8_BITS = ("embed_tokens.weight", "v_proj.weight")


def check_convertible(name: str, config_file: Path) -> None:
    config = json.loads(config_file.read_bytes())
    traits = tuple(map(config.get, ("model_type", "vocab_size", "torch_dtype")))
    if traits != ("llama", _VOCABULARY_SIZE, "bfloat16"):
        raise ModelUnavailable(
            f"Deskmate can convert only SmolLM2 models, and {name} is not one. "
            "Set DESKMATE_LLM_MODEL to a .gguf file, or DESKMATE_LLM_URL to a server that runs it."
        )


def convert(folder: Path) -> Path:
    config = json.loads((folder / "config.json").read_bytes())
    heads, key_heads = config["num_attention_heads"], config["num_key_value_heads"]
    destination = folder / "converted.gguf"
    writer = gguf.GGUFWriter(destination, "llama")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(key_heads)
    writer.add_rope_dimension_count(config["hidden_size"] // heads)
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    _add_tokenizer(writer, folder)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in _tensors(folder / "model.safetensors"):
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights = _interleave(weights, heads if "q_proj" in name else key_heads)
        target = str(names.get_name(name, try_suffixes=(".weight",)))
        if weights.ndim == 1:
            writer.add_tensor(target, weights)
        else:
            kind = gguf.GGMLQuantizationType["Q8_0" if name.endswith(_KEPT_AT_8_BITS) else "Q4_0"]
            writer.add_tensor(target, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return destination


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids: dict[str, int] = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.__getitem__)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in tokens])
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def _tensors(file: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    # Read by hand because NumPy has no bfloat16, which is the top half of a float32.
    with file.open("rb") as stream:
        header_size = int.from_bytes(stream.read(8), "little")
        header: dict[str, Any] = json.loads(stream.read(header_size))
        header.pop("__metadata__", None)
        for name, entry in header.items():
            start, end = entry["data_offsets"]
            stream.seek(8 + header_size + start)
            halves = np.frombuffer(stream.read(end - start), dtype="<u2")
            yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def _interleave(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Transformers rotates each head's two halves against each other; llama.cpp rotates neighbouring rows."""
    rows = np.arange(len(weights)).reshape(heads, 2, -1).transpose(0, 2, 1).ravel()
    return weights[rows]
