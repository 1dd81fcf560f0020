"""Writes a BERT or RoBERTa network as an int8 ONNX graph made of ONNX Runtime's fused operators.

Activations are quantised with fixed scales. A scale taken from each batch, as dynamic quantisation does, would make
a sentence's score depend on what other students wrote at the same moment.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray

from classifier.training.network import Network

Floats = NDArray[np.float32]

_FUSED = {"FastGelu", "MatMulIntegerToFloat", "QAttention"}
# Seven bits: without VNNI, x86 adds pairs of products in 16 bits, which eight-bit weights could overflow.
_WEIGHT_LIMIT = 63
_UNDAMPED_SHARE = 0.95


def can_export(network: Network) -> bool:
    config = network.encoder.config
    return config.model_type in ("bert", "roberta") and getattr(config, "hidden_act", None) == "gelu"


def export(network: Network, sample: Sequence[str], destination: Path) -> None:
    """`sample` is typical input, from which the activations' ranges are taken."""
    config, embeddings = network.encoder.config, network.encoder.embeddings
    graph = _Graph(_input_ranges(network, sample))

    positions = graph.node(
        "Range", np.int64(0), graph.node("Gather", graph.node("Shape", "ids"), np.int64(1)), np.int64(1)
    )
    first = getattr(embeddings, "padding_idx", -1) + 1  # RoBERTa counts positions from after its padding token
    placed = _array(embeddings.position_embeddings.weight[first:] + embeddings.token_type_embeddings.weight[0])
    embedded = graph.node(
        "Add", graph.look_up(embeddings.word_embeddings, "ids"), graph.node("Gather", placed, positions)
    )
    states = graph.normalise(embedded, embeddings.LayerNorm)
    for block in network.encoder.encoder.layer:
        attended = graph.attention(states, block.attention.self, config.num_attention_heads)
        states = graph.residual(attended, states, block.attention.output)
        activated = graph.node("FastGelu", graph.linear(states, block.intermediate.dense))
        states = graph.residual(activated, states, block.output)

    counts = graph.node("Unsqueeze", graph.node("Cast", "lengths", to=onnx.TensorProto.FLOAT), np.array([1, 2]))
    is_token = graph.node("Less", graph.node("Cast", positions, to=onnx.TensorProto.FLOAT), counts)
    shares = graph.node("Div", graph.node("Cast", is_token, to=onnx.TensorProto.FLOAT), counts)
    mean = graph.node("Flatten", graph.node("MatMul", shares, states))
    graph.save(graph.node("Gemm", mean, *map(_array, network.head.parameters()), transB=1), destination)


class _Graph:
    def __init__(self, ranges: dict[torch.nn.Module, Floats]) -> None:
        self._ranges = ranges
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def node(self, operator: str, *inputs: str | np.generic | NDArray[Any], **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"{operator}_{len(self._nodes)}"
        domain = "com.microsoft" if operator in _FUSED else ""
        self._nodes.append(onnx.helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def look_up(self, embedding: torch.nn.Embedding, ids: str) -> str:
        table = _array(embedding.weight)
        scales = np.abs(table).max(axis=1, keepdims=True).clip(1e-8) / 127
        rows = self.node("Gather", np.rint(table / scales).astype(np.int8), ids)
        return self.node("Mul", self.node("Cast", rows, to=onnx.TensorProto.FLOAT), self.node("Gather", scales, ids))

    def attention(self, states: str, attention: Any, heads: int) -> str:
        linears = (attention.query, attention.key, attention.value)
        values, weights, scale, weight_scales, zero = self._quantised(states, *linears)
        bias = np.concatenate([_array(linear.bias) for linear in linears])
        return self.node("QAttention", values, weights, bias, scale, weight_scales, "lengths", zero, num_heads=heads)

    def linear(self, states: str, linear: torch.nn.Linear) -> str:
        return self.node("MatMulIntegerToFloat", *self._quantised(states, linear), "", _array(linear.bias))

    def residual(self, states: str, skipped: str, output: Any) -> str:
        # The fused SkipLayerNormalization takes four times as long as these two.
        return self.normalise(self.node("Add", self.linear(states, output.dense), skipped), output.LayerNorm)

    def normalise(self, states: str, norm: torch.nn.LayerNorm) -> str:
        return self.node("LayerNormalization", states, *map(_array, norm.parameters()), epsilon=norm.eps)

    def save(self, logits: str, destination: Path) -> None:
        tensor, kinds = onnx.helper.make_tensor_value_info, onnx.TensorProto
        inputs = [tensor("ids", kinds.INT32, ["batch", "tokens"]), tensor("lengths", kinds.INT32, ["batch"])]
        outputs = [tensor(logits, kinds.FLOAT, ["batch", "classes"])]
        graph = onnx.helper.make_graph(self._nodes, "classifier", inputs, outputs, self._constants)
        operators = [onnx.helper.make_opsetid("", 17), onnx.helper.make_opsetid("com.microsoft", 1)]
        onnx.save(onnx.helper.make_model(graph, opset_imports=operators, ir_version=8), destination)

    def _quantised(self, states: str, *linears: torch.nn.Linear) -> tuple[str, NDArray[np.int8], Floats, Floats, Any]:
        weights = np.concatenate([_array(linear.weight) for linear in linears]).T
        low, high = self._ranges[linears[0]]
        # A few channels are far larger than the rest. Their excess moves into the weights (after SmoothQuant,
        # Xiao et al. 2023), so that one scale suits all channels.
        sizes = np.maximum(-low, high)
        damping = (sizes / np.quantile(sizes, _UNDAMPED_SHARE)).clip(1).astype(np.float32)
        low, high = min((low / damping).min(), 0), max((high / damping).max(), 1e-6)
        scale = np.array((high - low) / 255, dtype=np.float32)
        zero = np.array(np.rint(-low / scale), dtype=np.uint8)
        values = self.node("QuantizeLinear", self.node("Mul", states, 1 / damping), scale, zero)
        weights = weights * damping[:, None]
        weight_scales = np.abs(weights).max(axis=0).clip(1e-8) / _WEIGHT_LIMIT
        return values, np.rint(weights / weight_scales).astype(np.int8), scale, weight_scales, zero

    def _constant(self, value: np.generic | NDArray[Any]) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(onnx.numpy_helper.from_array(np.asarray(value), name))
        return name


def _input_ranges(network: Network, sample: Sequence[str]) -> dict[torch.nn.Module, Floats]:
    """For each linear layer, the lowest and the highest value seen in each input channel."""
    seen: defaultdict[torch.nn.Module, list[Floats]] = defaultdict(list)

    def watch(linear: torch.nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
        seen[linear] += map(_array, inputs[0].flatten(0, -2).aminmax(dim=0))

    linears = [module for module in network.encoder.modules() if isinstance(module, torch.nn.Linear)]
    hooks = [linear.register_forward_pre_hook(watch) for linear in linears]
    network.logits(sample)
    for hook in hooks:
        hook.remove()
    return {linear: np.stack([np.min(rows, axis=0), np.max(rows, axis=0)]) for linear, rows in seen.items()}


def _array(tensor: torch.Tensor) -> Floats:
    return tensor.detach().float().numpy()
