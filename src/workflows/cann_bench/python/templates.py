"""Which template of the shelf computes a traced tensor, and with which arguments."""

from __future__ import annotations

import itertools
import math
from dataclasses import replace
from typing import Any

import numpy as np
from graph import Tensor, View
from symbols import Unsupported, require
from task_module import Json

MOST_NODES = 400
FLOATS = ("float32", "float16", "bfloat16")
LENGTH = 7


def in_order(result: Tensor) -> list[Tensor]:
    """Each node after its operands."""
    nodes: dict[int, Tensor] = {}

    def visit(tensor: Tensor) -> None:
        if id(tensor) not in nodes:
            for operand in tensor.operands:
                visit(operand)
            nodes[id(tensor)] = tensor

    visit(result)
    if len(nodes) > MOST_NODES:
        raise Unsupported("too long a computation")
    return list(nodes.values())


def described(views: list[View]) -> list[Json]:
    return [{"code": view.code, "dtype": view.dtype.name} for view in views]


def read_formula(result: Tensor, nodes: list[Tensor]) -> Json:
    inputs = [tensor for tensor in nodes if tensor.op == "input"]
    views = list(dict.fromkeys(tensor.detail for tensor in inputs))
    loadable = (*FLOATS, "int8", "uint8", "bool", "int32") if result.dtype.name in FLOATS else (result.dtype.name,)
    if result.dtype.name in ("bool", "float64") or any(view.dtype.name not in loadable for view in views):
        raise Unsupported(f"{result.dtype.name} from {' and '.join(view.dtype.name for view in views)}")
    places = {id(tensor): place for place, tensor in enumerate(nodes)}
    terms = []
    for tensor in nodes:
        term: Json = {"op": tensor.op, "operands": [places[id(operand)] for operand in tensor.operands]}
        if tensor.op == "input":
            term["index"] = views.index(tensor.detail)
        if tensor.op == "number":
            scalar = tensor.detail
            term.update({"value": repr(float(scalar.value))} if scalar.is_constant else {"code": scalar.code})
        terms.append(term)
    is_flat = all(tensor.detail.is_plain and tensor.shape.sizes == result.shape.sizes for tensor in inputs)
    return {"template": "elementwise" if is_flat else "broadcast", "inputs": described(views), "terms": terms}


def evaluate(nodes: list[Tensor], lines: dict[View, Any], numbers: dict[str, float]) -> Any:
    """On one line along the reduced axes."""
    functions: Json = {"sub": np.subtract, "mul": np.multiply, "div": np.divide, "ln": np.log}
    functions.update(add=np.add, exp=np.exp, sqrt=np.sqrt)
    values: dict[int, Any] = {}
    for tensor in nodes:
        operands = [values[id(operand)] for operand in tensor.operands]
        if tensor.op == "input":
            values[id(tensor)] = lines[tensor.detail]
        elif tensor.op == "number":
            values[id(tensor)] = numbers.get(tensor.detail.code, tensor.detail.value)
        elif tensor.op == "reduce":
            values[id(tensor)] = getattr(np, tensor.detail.kind)(operands[0])
        elif tensor.op in functions:
            values[id(tensor)] = functions[tensor.op](*operands)
        else:
            raise Unsupported(f"`{tensor.op}` together with a reduction")
    return values[id(nodes[-1])]


def normalised(x: Any, weights: list[Any], epsilon: float, factor: float) -> Any:
    y = x / np.sqrt(np.sum(x * x) * factor + epsilon)
    return y * (weights[0] if weights else 1) + (weights[1] if len(weights) > 1 else 0)


def candidates(x: Any, weights: list[Any], epsilons: dict[str, float]) -> list[tuple[Json, Any]]:
    found: list[tuple[Json, Any]] = []
    if not weights:
        found.append(({"template": "softmax"}, np.exp(x - x.max()) / np.exp(x - x.max()).sum()))
        found.append(({"template": "sum", "averages": True}, x.mean()))
        found += [({"template": name}, getattr(np, name)(x)) for name in ("sum", "max", "min")]
    for code, epsilon in epsilons.items():
        norm = {"template": "rms_norm", "averages": True, "epsilon": code}
        found.append((norm, normalised(x, weights, epsilon, 1 / LENGTH)))
        found.append(({**norm, "averages": False}, normalised(x, weights, epsilon, 1)))
        found.append(({**norm, "template": "layer_norm"}, normalised(x - x.mean(), weights, epsilon, 1 / LENGTH)))
    return found


def probe(nodes: list[Tensor], views: list[View], length: int) -> Json | None:
    """Compares on made-up data at three scales, with made-up attributes, so that no coincidence passes."""
    random = np.random.default_rng(0)
    scalars = {tensor.detail.code: tensor.detail for tensor in nodes if tensor.op == "number"}
    numbers = {code: item.value if item.is_constant else random.uniform(0.1, 1) for code, item in scalars.items()}
    lengths = [code for code, item in scalars.items() if code.startswith("size(") and item.value == length]
    numbers.update(dict.fromkeys(lengths, LENGTH))
    agreeing: list[Json] | None = None
    for scale in (1e-6, 1, 30):
        lines = {view: random.uniform(-1, 2, LENGTH) * (scale if view == views[0] else 1) for view in views}
        got = evaluate(nodes, lines, numbers)
        x, *weights = lines.values()
        agreeing = [
            reading
            for reading, expected in candidates(x, weights, {**numbers, "0": 0})
            if np.shape(got) == np.shape(expected) and np.allclose(got, expected, rtol=1e-9, atol=0)
            if agreeing is None or reading in agreeing
        ]
    return agreeing[0] if agreeing else None


def read_reduction(result: Tensor, nodes: list[Tensor]) -> Json:
    inputs = {tensor.detail: tensor.shape for tensor in nodes if tensor.op == "input"}
    reductions = [tensor for tensor in nodes if tensor.op == "reduce"]
    whole, axes = reductions[0].operands[0].shape, reductions[0].detail
    spans = {(tensor.detail.first.code, tensor.detail.last.code) for tensor in reductions}
    if len(spans) > 1 or len(inputs) > 3 or not all(view.is_plain and view.dtype.name in FLOATS for view in inputs):
        raise Unsupported("a reduction over several axes in turn, of a view, or of these types")
    reduced = whole.sizes[int(axes.first.value) % len(whole.sizes) : int(axes.last.value) % len(whole.sizes) + 1]
    is_last = (axes.last.value + 1) % len(whole.sizes) == 0
    for x, *weights in itertools.permutations(inputs):
        fits = all(is_last and inputs[view].sizes == reduced and view.dtype == weights[0].dtype for view in weights)
        if not fits or inputs[x].sizes != whole.sizes or x.dtype != result.dtype:
            continue
        with np.errstate(all="ignore"):
            reading = probe(nodes, [x, *weights], math.prod(reduced))
        if reading is not None:
            span = f"{x.code}.shape, {axes.first.code}, {axes.last.code}"
            for view in weights:
                require(f"is_weight({view.code}.shape, {span})")
            shape = result.shape.code if result.op == "reduce" else f"{x.code}.shape"
            return {**reading, "inputs": described([x, *weights]), "span": span, "shape": shape}
    raise Unsupported("a reduction that is no softmax, norm, sum, mean, maximum or minimum")


def read(result: Tensor) -> Json:
    if result.op == "reshaped":
        return {**read(replace(result.operands[0], dtype=result.dtype)), "reshaped": result.shape.code}
    nodes = in_order(result)
    if any(tensor.op == "indices" for tensor in nodes):
        raise Unsupported("indices")
    reader = read_reduction if any(tensor.op == "reduce" for tensor in nodes) else read_formula
    return {**reader(result, nodes), "dtype": result.dtype.name}
