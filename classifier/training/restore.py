"""Reads an exported graph's weights back into a network, so that a model can be trained further."""

from collections.abc import Sequence
from pathlib import Path

import onnx
import torch

from classifier.training.network import Network


def restore(network: Network, weights: Path) -> None:
    """`network` is new, from the base that the model had. The embeddings never learn, so they are left as they are."""
    graph = onnx.load(weights).graph
    constants = {each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in graph.initializer}
    makers = {node.output[0]: node for node in graph.node}

    def inputs_of(operator: str) -> list[Sequence[str]]:
        return [node.input for node in graph.node if node.op_type == operator]

    def matrix(values: str, integers: str, scales: str) -> torch.Tensor:
        undamping = makers[makers[values].input[0]].input[1]
        return (constants[integers] * constants[scales] * constants[undamping][:, None]).T

    def fill(module: torch.nn.Module, weight: torch.Tensor, bias: torch.Tensor) -> None:
        module.load_state_dict({"weight": weight, "bias": bias})

    attentions = inputs_of("QAttention")
    network.keep_lowest(len(attentions))
    linears, norms = iter(inputs_of("MatMulIntegerToFloat")), iter(inputs_of("LayerNormalization")[1:])
    for block, (values, integers, bias, _, scales, *_) in zip(network.encoder.encoder.layer, attentions, strict=True):
        attention = block.attention.self
        thirds = matrix(values, integers, scales).chunk(3), constants[bias].chunk(3)
        for linear, *parameters in zip((attention.query, attention.key, attention.value), *thirds, strict=True):
            fill(linear, *parameters)
        for linear in (block.attention.output.dense, block.intermediate.dense, block.output.dense):
            values, integers, _, scales, *_, bias = next(linears)
            fill(linear, matrix(values, integers, scales), constants[bias])
        for norm in (block.attention.output.LayerNorm, block.output.LayerNorm):
            fill(norm, *(constants[name] for name in next(norms)[1:]))
    [(_, *head)] = inputs_of("Gemm")
    fill(network.head, *(constants[name] for name in head))
