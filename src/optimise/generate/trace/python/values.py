"""Single values of a graph, and the trace that collects them. src/optimise/generate/trace/reader.cpp reads it."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]
Number = int | float | bool


class Untraceable(Exception):
    """Says what the function does that a graph cannot hold."""


def divide(a: Number, b: Number) -> Number:
    if isinstance(a, float) or isinstance(b, float):
        return a / b if b else math.copysign(math.inf, a) if a else math.nan
    return a // b if b else 0


ON_HOST: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "pow", "lt", "le", "eq", "ne", "abs")},
    **{"div": divide, "min": min, "max": max, "exp": math.exp, "ln": math.log, "sqrt": math.sqrt},
    **{"both": operator.and_, "either": operator.or_, "negation": operator.not_, "gcd": math.gcd},
    **{"floor": lambda x: float(math.floor(x)), "rint": lambda x: float(round(x))},
    **{"select": lambda condition, a, b: a if condition else b},
}
TYPES: dict[str, Callable[[Any], Number]] = {"truth": bool, "integer": int, "wide": int, "real": float}


def type_of(number: Number) -> str:
    return "truth" if isinstance(number, bool) else "integer" if isinstance(number, int) else "real"


class Trace:
    current: Trace

    def __init__(self, broadcasts_at_run_time: bool) -> None:
        Trace.current = self
        self.broadcasts_at_run_time = broadcasts_at_run_time
        self.has_broadcast_an_input = False
        self.nodes: list[list[Any]] = []
        self.known: dict[str, Value] = {}
        self.guards: list[int] = []
        self.tensors: list[Json] = []
        self.stores: list[Json] = []
        self.example: dict[str, str] = {}

    def add(self, node: list[Any], example: Number | None = None) -> Value:
        key = repr(node)
        if key not in self.known:
            self.known[key] = Value(len(self.nodes), node, example)
            self.nodes.append(node)
        return self.known[key]

    def symbol(self, name: str, example: Number, is_size: bool = False) -> Value:
        self.example[name] = repr(float(example))
        return self.add(["size", name] if is_size else ["symbol", type_of(example), name], example)

    def json(self) -> Json:
        return {"nodes": self.nodes, "guards": self.guards, "tensors": self.tensors, "stores": self.stores}


def value(given: Any) -> Value:
    if isinstance(given, Value):
        return given
    number = given.item() if hasattr(given, "item") else given
    if not isinstance(number, (int, float)):
        raise Untraceable(f"a {type(given).__name__} stands where a number should")
    return Trace.current.add(["number", type_of(number), repr(float(number))], number)


def node(op: str, *operands: Any) -> Value:
    values = [value(operand) for operand in operands]
    example = None
    if op in ON_HOST and all(each.example is not None for each in values):
        example = ON_HOST[op](*(each.example for each in values))
        if all(each.is_number for each in values):
            return value(example)
    return Trace.current.add([op, *(each.number for each in values)], example)


def convert(kind: str, given: Any) -> Value:
    source = value(given)
    if source.example is None or (kind != "real" and not math.isfinite(source.example)):
        return Trace.current.add(["convert", kind, source.number])
    example = TYPES[kind](source.example)
    if type(example) is type(source.example):
        return source
    return value(example) if source.is_number else Trace.current.add(["convert", kind, source.number], example)


def require(condition: Any, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)


def binary(op: str, swapped: bool = False) -> Any:
    def apply(self: Value, other: Any) -> Any:
        if not isinstance(other, (Value, int, float)) and getattr(other, "ndim", None) != 0:
            return NotImplemented
        if not isinstance(other, (Value, int, float)) and not hasattr(other, "item"):
            return NotImplemented
        return OPERATORS[op](*((other, self) if swapped else (self, other)))

    return apply


def is_whole(given: Any, number: int) -> bool:
    each = value(given)
    return each.is_number and type(each.example) is int and each.example == number


def compared(op: str) -> Callable[[Any, Any], Value]:
    def compare(a: Any, b: Any) -> Value:
        if value(a) is value(b) and type(value(a).example) is int:
            return value(op in ("le", "eq"))
        return node(op, a, b)

    return compare


# Sizes that are worked out alike should be one object, so 0 and 1 leave no trace.
OPERATORS: dict[str, Callable[[Any, Any], Value]] = {
    "add": lambda a, b: value(b) if is_whole(a, 0) else value(a) if is_whole(b, 0) else node("add", a, b),
    "sub": lambda a, b: value(a) if is_whole(b, 0) else node("sub", a, b),
    "mul": lambda a, b: value(b) if is_whole(a, 1) else value(a) if is_whole(b, 1) else node("mul", a, b),
    "floordiv": lambda a, b: value(a) if is_whole(b, 1) else node("floordiv", a, b),
    "truediv": lambda a, b: node("div", convert("real", a), convert("real", b)),
    "mod": lambda a, b: value(a) - value(a) // b * b,
    **{op: compared(op) for op in ("lt", "le", "eq", "ne")},
    **{"pow": lambda a, b: node("pow", a, b), "both": lambda a, b: node("both", a, b)},
    **{"either": lambda a, b: node("either", a, b)},
}
ON_HOST["floordiv"] = lambda a, b: a // b if b else 0


class Value:
    """If the host can work it out, it has an `example`, and Python may branch on it: that becomes a guard."""

    def __init__(self, number: int, contents: list[Any], example: Number | None) -> None:
        self.number = number
        self.contents = contents
        self.example: Any = example
        self.is_number = contents[0] == "number"

    __add__, __radd__, __sub__, __rsub__ = binary("add"), binary("add", True), binary("sub"), binary("sub", True)
    __mul__, __rmul__, __mod__, __rmod__ = binary("mul"), binary("mul", True), binary("mod"), binary("mod", True)
    __truediv__, __rtruediv__ = binary("truediv"), binary("truediv", True)
    __floordiv__, __rfloordiv__ = binary("floordiv"), binary("floordiv", True)
    __pow__, __rpow__, __and__, __or__ = binary("pow"), binary("pow", True), binary("both"), binary("either")
    __lt__, __gt__, __le__, __ge__ = binary("lt"), binary("lt", True), binary("le"), binary("le", True)
    __eq__, __ne__ = binary("eq"), binary("ne")

    def __neg__(self) -> Any:
        return self * -1

    def __invert__(self) -> Value:
        return node("negation", self)

    def __hash__(self) -> int:
        return hash(self.fixed())

    def __bool__(self) -> bool:
        if self.example is None:
            raise Untraceable("Python branches on the data")
        guard = convert("truth", self) if self.example else ~convert("truth", self)
        if not self.is_number and guard.number not in Trace.current.guards:
            Trace.current.guards.append(guard.number)
        return bool(self.example)

    def fixed(self) -> Any:
        """The example, to which the graph is tied from now on."""
        if self.example is None:
            raise Untraceable("Python reads a number from the data")
        bool(self == self.example if self.example == self.example else node("ne", self, self))
        return self.example

    def __index__(self) -> int:
        return operator.index(self.fixed())

    def __int__(self) -> int:
        return int(self.fixed())

    def __float__(self) -> float:
        return float(self.fixed())


def new_axis(extent: Any) -> Value:
    return Trace.current.add(["axis", value(extent).number, len(Trace.current.nodes)])


def bound(op: str, combine: str, extent: Any, body: Callable[[Value], Any], *more: Any) -> Value:
    """A reduction or a sort of `body` along a new axis. `more` are how many values count, and a sort's place."""
    axis = new_axis(extent)
    operands = [axis, value(body(axis)), *map(value, more or [extent])]
    return Trace.current.add([op, combine, *(each.number for each in operands)])


def select(condition: Any, a: Any, b: Any) -> Value:
    return node("select", condition, a, b)


def clamped(x: Any, low: Any, high: Any) -> Value:
    return node("min", node("max", x, low), high)


def product(sizes: Any) -> Any:
    return math.prod(sizes, start=value(1))
