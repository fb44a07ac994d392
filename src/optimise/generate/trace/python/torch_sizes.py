"""The symbolic numbers that PyTorch gives a golden function for sizes and attributes, and our values for them."""

from __future__ import annotations

import functools
import math
import operator
import types
from collections.abc import Callable
from typing import Any

import torch
from torch._dynamo.source import ConstantSource
from torch.fx.experimental.symbolic_shapes import DimDynamic, ShapeEnv
from values import Untraceable, Value, convert, node, require, value

SYMBOLIC = (torch.SymInt, torch.SymFloat, torch.SymBool)


def folded(function: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    return lambda *operands: functools.reduce(function, operands)


def power(base: Any, exponent: Any) -> Any:
    return convert("integer", base**exponent) if type(base.example**exponent.example) is int else base**exponent


# By the names of sympy's classes.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{
        "Add": folded(operator.add),
        "Mul": folded(operator.mul),
        "And": folded(operator.and_),
        "Or": folded(operator.or_),
    },
    **{"Max": folded(functools.partial(node, "max")), "Min": folded(functools.partial(node, "min"))},
    **{"Equality": operator.eq, "Unequality": operator.ne, "LessThan": operator.le, "GreaterThan": operator.ge},
    **{"StrictLessThan": operator.lt, "StrictGreaterThan": operator.gt, "Not": operator.invert},
    **dict.fromkeys(("FloorDiv", "CleanDiv"), operator.floordiv),
    **dict.fromkeys(("Mod", "PythonMod"), operator.mod),
    **dict.fromkeys(("FloatTrueDiv", "IntTrueDiv"), operator.truediv),
    **dict.fromkeys(("Pow", "PowByNatural", "FloatPow"), power),
    **{"ToFloat": functools.partial(convert, "real"), "TruncToInt": functools.partial(convert, "integer")},
    **{"FloorToInt": lambda x: convert("integer", node("floor", x)), "Abs": functools.partial(node, "abs")},
    **{"CeilToInt": lambda x: -convert("integer", node("floor", -x)), "Identity": lambda x: x},
    **{"OpaqueUnaryFn_sqrt": functools.partial(node, "sqrt")},
}


class Sizes:
    def __init__(self) -> None:
        self.environment = ShapeEnv(specialize_zero_one=False, duck_shape=False)
        self.values: dict[Any, Value] = {}
        self.symbols: dict[int, Any] = {}

    def for_torch(self, given: Any) -> Any:
        """PyTorch gets a symbol of its own for each value, and so knows nothing of how they are related."""
        if isinstance(given, (list, tuple)):
            return [self.for_torch(item) for item in given]
        if not isinstance(given, Value):
            return given
        if given.is_number or not math.isfinite(given.example):
            return given.fixed()
        if given.number not in self.symbols:
            source = ConstantSource(f"value{given.number}")
            symbol = self.environment.create_unspecified_symbol(given.example, source, DimDynamic.DYNAMIC)
            make = (
                self.environment.create_symfloatnode
                if isinstance(given.example, float)
                else self.environment.create_symintnode
            )
            self.values[symbol] = given
            self.symbols[given.number] = make(symbol, hint=given.example, source=source)
        return self.symbols[given.number]

    def from_torch(self, number: Any) -> Any:
        return self.translated(number.node._expr)

    def translated(self, expression: Any) -> Any:
        if expression in self.values:
            return self.values[expression]
        name = type(expression).__name__
        if name in ("BooleanTrue", "BooleanFalse"):
            return value(bool(expression))
        if expression.is_Number:
            return value(int(expression) if expression.is_Integer else float(expression))
        if name not in FUNCTIONS:
            raise Untraceable(f"it computes {name} of a size or an attribute")
        return FUNCTIONS[name](*map(self.translated, expression.args))

    def add_guards(self) -> None:
        for guard in self.environment.guards:
            require(self.translated(guard.expr), "a guard does not hold")

    def math_module(self) -> Any:
        """Python's own would tie the graph to the example."""

        def symbolic(op: str, plain: Any) -> Any:
            def call(*numbers: Any) -> Any:
                if len(numbers) != (2 if op == "pow" else 1) or not any(isinstance(each, SYMBOLIC) for each in numbers):
                    return plain(*numbers)
                values = [self.from_torch(each) if isinstance(each, SYMBOLIC) else each for each in numbers]
                return self.for_torch(node(op, *(convert("real", each) for each in values)))

            return call

        own = {
            name: symbolic(op, getattr(math, name))
            for name, op in (("sqrt", "sqrt"), ("exp", "exp"), ("log", "ln"), ("pow", "pow"))
        }
        return types.SimpleNamespace(**{**vars(math), **own})
