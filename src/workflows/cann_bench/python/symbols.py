"""Numbers that know their value in one case, and the C++ that computes them in any case.

Whatever Python does with a value that the C++ does not follow, such as a branch, is noted as a condition.
"""

from __future__ import annotations

import json
import math
import operator
from typing import Any

conditions: list[str] = []


class Unsupported(Exception):
    """The golden function does something that no template does."""


def require(condition: str) -> None:
    if condition not in conditions:
        conditions.append(condition)


def literal(value: Any) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        return "NAN" if math.isnan(value) else "HUGE_VAL" if value > 0 else "(-HUGE_VAL)"
    return f"({json.dumps(value)})" if value < 0 else json.dumps(value)


def number(value: Any) -> Number:
    if type(value) is Number:
        return value
    if not isinstance(value, (int, float)):
        raise Unsupported(f"a {type(value).__name__} where a number is expected")
    return Number(value)


def derive(function: Any, pattern: str, *operands: Any) -> Number:
    numbers = [number(operand) for operand in operands]
    value = function(*(item.value for item in numbers))
    if all(item.is_constant for item in numbers):
        return Number(value)
    return Number(value, pattern.format(*(item.code for item in numbers)))


class Number:
    def __init__(self, value: Any, code: str = "") -> None:
        self.value = value
        self.is_constant = not code
        self.code = code or literal(value)

    def fixed(self) -> Any:
        """The value. From here on, the trace holds for this one alone."""
        if not self.is_constant:
            require(f"std::isnan({self.code})" if math.isnan(self.value) else f"{self.code} == {literal(self.value)}")
        return self.value

    def __bool__(self) -> bool:
        if not self.is_constant:
            require(self.code if self.value else f"!{self.code}")
        return bool(self.value)

    def __float__(self) -> float:
        return float(self.fixed())

    def __int__(self) -> int:
        return int(self.fixed())

    def __index__(self) -> int:
        return operator.index(self.fixed())

    def __hash__(self) -> int:
        return hash(self.fixed())

    def __format__(self, form: str) -> str:
        return format(self.fixed(), form)

    def __neg__(self) -> Number:
        return derive(operator.neg, "(-{})", self)

    def __abs__(self) -> Number:
        return derive(abs, "std::abs({})", self)

    def to(self, *_: Any, **__: Any) -> Number:
        """A tensor without axes is held as a number too."""
        return self

    item = to


def add_operator(name: str, pattern: str) -> None:
    def forward(a: Any, b: Any) -> Any:
        return derive(getattr(operator, name), pattern, a, b) if isinstance(b, (int, float)) else NotImplemented

    setattr(Number, f"__{name}__", forward)
    setattr(Number, f"__r{name}__", lambda a, b: derive(getattr(operator, name), pattern, b, a))


def add_operators() -> None:
    signs = {"add": "+", "sub": "-", "mul": "*", "lt": "<", "gt": ">", "le": "<=", "ge": ">=", "eq": "==", "ne": "!="}
    for name, sign in signs.items():
        add_operator(name, "({} " + sign + " {})")
    add_operator("truediv", "(1.0 * {} / {})")
    add_operator("pow", "std::pow({}, {})")
    add_operator("floordiv", "std::floor(1.0 * {} / {})")
    add_operator("mod", "({0} - {1} * std::floor(1.0 * {0} / {1}))")
    # So that isinstance() takes it for its value.
    type.__setattr__(
        Number,
        "__getattribute__",
        lambda self, name: type(self.value) if name == "__class__" else object.__getattribute__(self, name),
    )


add_operators()

FUNCTIONS = ("exp", "expm1", "log", "log1p", "log2", "log10", "sqrt", "tanh", "erf", "erfc", "sin", "cos")


def apply(name: str, value: Any) -> Number:
    return derive(getattr(math, name), f"std::{name}({{}})", value)


class Math:
    """Stands in for the module."""

    def __getattr__(self, name: str) -> Any:
        plain = getattr(math, name)
        if name not in FUNCTIONS:
            return plain
        return lambda value, *more: plain(value, *more) if more else apply(name, value)
