"""What is done to single elements, by the names that PyTorch gives it."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

from values import Trace, Value, convert, node, select, value


def called(name: str, x: Any) -> Value:
    """One of those in src/optimise/generate/graph/functions.cpp."""
    return Trace.current.add(["call", name, value(x).number])


def is_nan(x: Any) -> Any:
    return node("ne", x, x)


def clamp(x: Any, min: Any = None, max: Any = None) -> Any:
    x = x if min is None else node("max", x, min)
    return x if max is None else node("min", x, max)


def quotient(a: Any, b: Any, rounding_mode: str | None = None) -> Any:
    return a / b if rounding_mode is None else a // b if rounding_mode == "floor" else node("truncdiv", a, b)


def softplus(x: Any, beta: Any = 1, threshold: Any = 20) -> Any:
    return select(x * beta > threshold, x, called("log1p", node("exp", x * beta)) / beta)


def elu(x: Any, alpha: Any = 1, scale: Any = 1, input_scale: Any = 1) -> Any:
    return select(x > 0, x * scale, called("expm1", x * input_scale) * (alpha * scale))


OWN = "tanh sinh cosh erf erfc expm1 log1p mish sigmoid silu rsqrt reciprocal exp2 log2 log10 ceil trunc"
PRIMITIVES = {"abs": "abs", "exp": "exp", "log": "ln", "sqrt": "sqrt", "floor": "floor", "round": "rint", "gcd": "gcd"}
PRIMITIVES |= {"minimum": "min", "maximum": "max", "pow": "pow", "where": "select", "logical_not": "negation"}
PRIMITIVES |= {"logical_and": "both", "logical_or": "either", "lt": "lt", "le": "le", "eq": "eq", "ne": "ne"}

ELEMENTWISE: dict[str, Callable[..., Any]] = {
    **{name: functools.partial(called, name) for name in OWN.split()},
    **{name: functools.partial(node, op) for name, op in PRIMITIVES.items()},
    "add": lambda a, b, alpha=1: a + b * alpha,
    "sub": lambda a, b, alpha=1: a - b * alpha,
    "rsub": lambda a, b, alpha=1: b - a * alpha,
    "mul": lambda a, b: a * b,
    "div": quotient,
    "floor_divide": lambda a, b: a // b,
    "remainder": lambda a, b: a % b,
    "fmod": lambda a, b: a - node("truncdiv", a, b) * b,
    "neg": lambda x: -x,
    "square": lambda x: x * x,
    "gt": lambda a, b: a > b,
    "ge": lambda a, b: a >= b,
    "logical_xor": lambda a, b: node("ne", convert("truth", a), convert("truth", b)),
    "relu": lambda x: node("max", x, 0),
    "leaky_relu": lambda x, negative_slope=0.01: select(x > 0, x, x * negative_slope),
    "hardtanh": lambda x, min_val=-1, max_val=1: clamp(x, min_val, max_val),
    "softplus": softplus,
    "elu": elu,
    "gelu": lambda x, approximate="none": called("gelu" if approximate == "none" else "gelu_by_tanh", x),
    "clamp": clamp,
    "clamp_min": clamp,
    "clamp_max": lambda x, max: clamp(x, None, max),
    "fmax": lambda a, b: select(is_nan(a), b, select(is_nan(b), a, node("max", a, b))),
    "fmin": lambda a, b: select(is_nan(a), b, select(is_nan(b), a, node("min", a, b))),
    "sign": lambda x: select(x > 0, 1, select(x < 0, -1, 0)),
    "isnan": is_nan,
    "isinf": lambda x: node("abs", x) == math.inf,
    "isfinite": lambda x: node("abs", x) < math.inf,
}

# Their results can leave the range of a short integer.
OVERFLOWING = {"add", "sub", "rsub", "mul", "neg", "square", "pow", "abs"}
