import numpy as np
from onnx import TensorProto, helper, numpy_helper


def arcface(seed):
    """A network with ArcFace's input and output, and random weights."""
    weights = np.random.default_rng(seed).normal(size=(3 * 14 * 14, 512)).astype(np.float32)
    nodes = [
        helper.make_node("AveragePool", ["face"], ["small"], kernel_shape=[8, 8], strides=[8, 8]),
        helper.make_node("Flatten", ["small"], ["flat"]),
        helper.make_node("MatMul", ["flat", "weights"], ["look"]),
    ]
    ends = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)]
        for name, shape in (("face", ["n", 3, 112, 112]), ("look", ["n", 512]))
    )
    graph = helper.make_graph(nodes, "arcface", *ends, [numpy_helper.from_array(weights, "weights")])
    return helper.make_model(
        graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8
    ).SerializeToString()
