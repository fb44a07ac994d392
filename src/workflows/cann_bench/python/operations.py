"""PyTorch's functions on traced tensors, in forms that keep their precision in fp32."""

from __future__ import annotations

import functools
import math
from collections import namedtuple
from dataclasses import replace
from typing import Any

import graph
from graph import Tensor, node, reduce
from symbols import FUNCTIONS, Number, Unsupported, apply, number

Extreme = namedtuple("Extreme", "values indices")
SERIES_BELOW = 0.03  # Four terms are then exact in fp32.


def is_constant(tensor: Tensor, value: float) -> bool:
    return bool(tensor.op == "number" and tensor.detail.is_constant and tensor.detail.value == value)


def add(a: Any, b: Any, alpha: Any = 1) -> Any:
    result = node("add", a, b if alpha == 1 else b * alpha)
    # These sums would cancel for negative arguments.
    for one, other in (result.operands, result.operands[::-1]):
        if is_constant(one, 1) and other.op == "erf":
            return node("erfc", mul(other.operands[0], -1))
        if is_constant(one, 1) and other.op == "tanh":
            return div(2, add(node("exp", mul(other.operands[0], -2)), 1))
    return result


def sub(a: Any, b: Any, alpha: Any = 1) -> Any:
    result = node("sub", a, b if alpha == 1 else b * alpha)
    first, second = result.operands
    if first.op == "exp" and is_constant(second, 1):
        return expm1(first.operands[0])
    return node("add", first, -second.detail) if second.op == "number" else result


def mul(a: Any, b: Any) -> Any:
    first, second = sorted((graph.as_tensor(a), graph.as_tensor(b)), key=lambda operand: operand.op == "number")
    result = node("mul", first, second)
    # A factor of the source, such as a sign, merges into the factor before it.
    if second.op == "number" and second.detail.is_constant and first.op == "mul" and first.operands[1].op == "number":
        return replace(node("mul", first.operands[0], first.operands[1].detail * second.detail), dtype=result.dtype)
    return result


def div(a: Any, b: Any) -> Any:
    return node("div", a, b)


def where(condition: Any, input: Any, other: Any) -> Any:
    return node("select", condition, input, other)


def power(input: Any, exponent: Any) -> Any:
    if isinstance(exponent, Tensor):
        if isinstance(input, Tensor):
            raise Unsupported("a tensor to the power of a tensor")
        return node("exp", mul(exponent, apply("log", input)))
    if not isinstance(input, Tensor):
        return input**exponent
    order = number(exponent).fixed()
    if order < 0:
        return div(1, power(input, -order))
    if order in range(1, 17):
        return functools.reduce(mul, [input] * int(order))
    if order == 0.5:
        return node("sqrt", input)
    if order == int(order):
        raise Unsupported(f"the power {order}")
    return node("exp", mul(node("ln", input), order))


def near_zero(x: Any, coefficients: list[float], otherwise: Any) -> Any:
    series = functools.reduce(lambda total, term: (total + term) * x, coefficients[-2::-1], x * coefficients[-1])
    return where(abs(x) < SERIES_BELOW, series, otherwise)


def log1p(x: Any) -> Any:
    return near_zero(x, [1, -1 / 2, 1 / 3, -1 / 4], node("ln", x + 1))


def log(x: Any) -> Any:
    others = [operand for operand in x.operands if not is_constant(operand, 1)]
    return log1p(others[0]) if x.op == "add" and len(others) == 1 else node("ln", x)


def expm1(x: Any) -> Any:
    return near_zero(x, [1, 1 / 2, 1 / 6, 1 / 24], add(node("exp", x), -1))


def softplus(x: Any, beta: Any = 1, threshold: Any = 20) -> Any:
    if beta != 1 or threshold < 15:
        return where(x * beta > threshold, x, log1p(node("exp", x * beta)) / beta)
    result = where(x > threshold, x, log1p(node("exp", x)))
    result.detail = x  # For tanh.
    return result


def tanh(x: Any) -> Any:
    if x.op != "select" or x.detail is None:
        return node("tanh", x)
    growth: Any = node("exp", node("min", x.detail, 20.0))  # Of a softplus, it needs no logarithm.
    square = growth * (growth + 2)
    return square / (square + 2)


def over_sigmoid(numerator: Any, x: Any) -> Any:
    return div(numerator, add(node("exp", -x), 1))


def gelu(x: Any, approximate: str = "none") -> Any:
    if approximate == "tanh":
        slope = 2 * math.sqrt(2 / math.pi)
        return div(x, add(node("exp", (x * x * (-0.044715 * slope) - slope) * x), 1))
    return x * 0.5 * node("erfc", x * -math.sqrt(0.5))


def clamp(x: Any, min: Any = None, max: Any = None) -> Any:
    x = x if min is None else node("max", x, min)
    return x if max is None else node("min", x, max)


def softmax(x: Any, dim: Any, dtype: Any = None) -> Any:
    growth = node("exp", x - reduce("max", x, dim, True))
    return graph.convert(div(growth, reduce("sum", growth, dim, True)), dtype or x.dtype)


def last_axes(shape: Any) -> Any:
    return shape if isinstance(shape, graph.Shape) else list(range(-len(shape), 0))


def rms_norm(x: Any, normalized_shape: Any, weight: Any = None, eps: Any = None) -> Any:
    if eps is None:
        raise Unsupported("rms_norm without eps")
    result = x / node("sqrt", add(reduce("mean", x * x, last_axes(normalized_shape), True), eps))
    return result if weight is None else graph.convert(result * weight, x.dtype)


def layer_norm(x: Any, normalized_shape: Any, weight: Any = None, bias: Any = None, eps: Any = 1e-5) -> Any:
    result = rms_norm(x - reduce("mean", x, last_axes(normalized_shape), True), normalized_shape, weight, eps)
    return result if bias is None else graph.convert(result + bias, x.dtype)


def variance(x: Any, dim: Any, unbiased: Any = True, keepdim: Any = False, correction: Any = None) -> Any:
    if unbiased if correction is None else correction:
        raise Unsupported("an unbiased variance")
    return reduce("mean", power(x - reduce("mean", x, dim, True), 2), dim, keepdim)


def norm(x: Any, p: Any = 2, dim: Any = None, keepdim: Any = False) -> Any:
    if p != 2:
        raise Unsupported("a norm other than L2")
    return node("sqrt", reduce("sum", x * x, dim, keepdim))


def reduction(kind: str) -> Any:
    return lambda x, dim=None, keepdim=False: reduce(kind, x, dim, keepdim)


def extreme(kind: str) -> Any:
    def function(x: Any, dim: Any = None, keepdim: Any = False) -> Any:
        if isinstance(dim, Tensor):
            return node(kind, x, dim)
        values = reduce(kind, x, dim, keepdim)
        return values if dim is None else Extreme(values, Tensor("indices", (), values.shape, graph.DType("int64")))

    return function


def to(x: Any, *targets: Any, dtype: Any = None, **_: Any) -> Any:
    types = [getattr(target, "dtype", target) for target in (*targets, dtype)]
    return graph.convert(x, next((item for item in types if isinstance(item, graph.DType)), x.dtype))


def unchanged(x: Any, *_: Any, **__: Any) -> Any:
    return x


def both(a: Any, b: Any) -> Any:
    if (a.dtype, b.dtype) != (graph.BOOL, graph.BOOL):
        raise Unsupported("operations on bits")
    return node("ne", node("min", a, b), 0)


def negation(x: Any) -> Any:
    return node("eq", both(x, x), 0)


TYPES = {"float": "float32", "double": "float64", "half": "float16", "bfloat16": "bfloat16", "bool": "bool"}
OPERATIONS: dict[str, Any] = {
    **{op: functools.partial(node, op) for op in ("exp", "sqrt", "abs", "erf", "erfc", *graph.COMPARISONS)},
    **{name: functools.partial(to, dtype=graph.DType(dtype)) for name, dtype in TYPES.items()},
    **dict.fromkeys(("contiguous", "clone", "detach", "cpu"), unchanged),
    **dict.fromkeys(("to", "type", "type_as"), to),
    **dict.fromkeys(("clamp", "clip"), clamp),
    **dict.fromkeys(("div", "divide", "true_divide"), div),
    **dict.fromkeys(("sigmoid", "expit"), lambda x: over_sigmoid(1, x)),
    "add": add,
    "sub": sub,
    "mul": mul,
    "multiply": mul,
    "pow": power,
    "where": where,
    "neg": lambda x: mul(x, -1),
    "square": lambda x: x * x,
    "reciprocal": lambda x: 1 / x,
    "rsqrt": lambda x: div(1, node("sqrt", x)),
    "exp2": lambda x: power(2, x),
    "expm1": expm1,
    "log": log,
    "log1p": log1p,
    "log2": lambda x: log(x) * (1 / math.log(2)),
    "log10": lambda x: log(x) * (1 / math.log(10)),
    "tanh": tanh,
    "sinh": lambda x: (expm1(x) - expm1(-x)) * 0.5,
    "cosh": lambda x: add(node("exp", x), node("exp", -x)) * 0.5,
    "sign": lambda x: graph.convert(where(x > 0, 1.0, where(x < 0, -1.0, 0.0)), x.dtype),
    "maximum": functools.partial(node, "max"),
    "minimum": functools.partial(node, "min"),
    "clamp_min": lambda x, min: clamp(x, min),
    "clamp_max": lambda x, max: clamp(x, max=max),
    "lerp": lambda x, end, weight: x + weight * (end - x),
    "addcmul": lambda x, a, b, value=1: x + a * b * value,
    "addcdiv": lambda x, a, b, value=1: x + a / b * value,
    "masked_fill": lambda x, mask, value: graph.convert(where(mask, value, x), x.dtype),
    "logical_not": lambda x: x == 0,
    "relu": lambda x, inplace=False: clamp(x, 0),
    "relu6": lambda x: clamp(x, 0, 6),
    "hardtanh": lambda x, min_val=-1.0, max_val=1.0: clamp(x, min_val, max_val),
    "hardsigmoid": lambda x: clamp(x + 3, 0, 6) * (1 / 6),
    "hardswish": lambda x: x * clamp(x + 3, 0, 6) * (1 / 6),
    "leaky_relu": lambda x, negative_slope=0.01: where(x > 0, x, x * negative_slope),
    "elu": lambda x, alpha=1.0: where(x > 0, x, expm1(x) * alpha),
    "celu": lambda x, alpha=1.0: where(x > 0, x, expm1(x / alpha) * alpha),
    "selu": lambda x: where(x > 0, x, expm1(x) * 1.6732632423543772) * 1.0507009873554805,
    "softsign": lambda x: x / (abs(x) + 1),
    "softplus": softplus,
    "logsigmoid": lambda x: clamp(x, max=0) - log1p(node("exp", -abs(x))),
    "silu": lambda x, inplace=False: over_sigmoid(x, x),
    "mish": lambda x, inplace=False: x * tanh(softplus(x)),
    "gelu": gelu,
    "glu": lambda x, dim=-1: over_sigmoid(*x.chunk(2, dim)),
    "softmax": softmax,
    "rms_norm": rms_norm,
    "layer_norm": layer_norm,
    "var": variance,
    "sum": reduction("sum"),
    "mean": reduction("mean"),
    "amax": reduction("max"),
    "amin": reduction("min"),
    "max": extreme("max"),
    "min": extreme("min"),
    **dict.fromkeys(("reshape", "view"), graph.reshape),
    **dict.fromkeys(("reshape_as", "view_as"), lambda x, other: graph.reshape(x, other.shape)),
    "flatten": lambda x: graph.reshape(x, -1),
    "t": lambda x: graph.transpose(x, 0, -1),
    "norm": norm,
    "vector_norm": lambda x, ord=2, dim=None, keepdim=False: norm(x, ord, dim, keepdim),
    "narrow": graph.narrow,
    "split": graph.split,
    "chunk": lambda x, chunks, dim=0: graph.split(x, (x.shape[dim] + chunks - 1) // chunks, dim),
    "permute": graph.permute,
    "transpose": graph.transpose,
    "unsqueeze": graph.unsqueeze,
    "zeros_like": lambda x: 0,
    "ones_like": lambda x: 1,
    "full_like": lambda x, fill_value: fill_value,
    "size": lambda x, dim=None: x.shape if dim is None else x.shape[dim],
    "dim": lambda x: x.shape.rank(),
    "numel": lambda x: x.shape.numel(),
    "is_floating_point": lambda x: x.dtype.is_floating_point,
}


def call(name: str, *arguments: Any, **named: Any) -> Any:
    if "input" in named and not arguments:
        arguments = (named.pop("input"),)
    if name in ("tensor", "as_tensor", "scalar_tensor"):
        return to(*arguments, **named) if isinstance(arguments[0], Tensor) else number(arguments[0])
    if name in FUNCTIONS and type(arguments[0]) is Number:
        return apply(name, arguments[0])
    if name not in OPERATIONS:
        raise Unsupported(f"torch's {name}")
    return OPERATIONS[name](*arguments, **named)


def add_methods() -> None:
    methods = dict(OPERATIONS)
    operators = {"add": add, "sub": sub, "mul": mul, "truediv": div, "pow": power, "and": both}
    methods.update({f"__{name}__": OPERATIONS[name] for name in ("neg", "abs", *graph.COMPARISONS)})
    methods.update({f"__{name}__": function for name, function in operators.items()})
    methods.update({f"__r{name}__": lambda a, b, f=function: f(b, a) for name, function in operators.items()})
    methods.update(__getitem__=graph.index, __invert__=negation, __or__=lambda a, b: ~(~a & ~b))
    methods.update(where=lambda x, condition, other: where(condition, x, other))
    for name, function in methods.items():
        setattr(Tensor, name, functools.partialmethod(lambda x, f, *more, **named: f(x, *more, **named), function))
    type.__setattr__(Tensor, "ndim", property(OPERATIONS["dim"]))


add_methods()
