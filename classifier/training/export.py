"""Writes a trained network as int8 ONNX."""

import logging
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.quantization.matmul_nbits_quantizer import DefaultWeightOnlyQuantConfig, MatMulNBitsQuantizer

from classifier.model import pad
from classifier.training.network import Network


def export(network: Network, destination: Path) -> None:
    sample = {name: torch.from_numpy(array) for name, array in pad([[1, 2, 3, 4], [1, 2, 3]]).items()}
    with TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        full, embedded = Path(scratch, "full.onnx"), Path(scratch, "embedded.onnx")
        torch.onnx.export(
            network,
            tuple(sample.values()),
            full,
            input_names=list(sample),
            output_names=["logits"],
            dynamic_axes={name: {0: "batch", 1: "tokens"} for name in sample},
            opset_version=17,
            dynamo=False,
        )
        logging.disable(logging.WARNING)  # the quantisers log every node
        try:
            quantize_dynamic(full, embedded, op_types_to_quantize=["Gather"])
            # Not quantize_dynamic for the products: it scales a whole batch by one factor, so a
            # sentence's score would depend on what other students wrote at the same moment.
            quantiser = MatMulNBitsQuantizer(
                onnx.load(embedded),
                algo_config=DefaultWeightOnlyQuantConfig(bits=8, block_size=128, is_symmetric=True),
            )
            quantiser.process()
        finally:
            logging.disable(logging.NOTSET)
        quantiser.model.save_model_to_file(str(destination))
