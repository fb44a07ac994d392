"""Tensors that record what is computed from them. They have shapes and types, but no data."""

from __future__ import annotations

import itertools
import math
import types
from dataclasses import dataclass, replace
from typing import Any

from symbols import Number, Unsupported, number, require

COMPARISONS = ("lt", "gt", "eq", "le", "ge", "ne")
EXACT_ON_INTEGERS = ("add", "sub", "mul", "max", "min", "abs", "select")


@dataclass(frozen=True)
class DType:
    name: str

    @property
    def is_floating_point(self) -> bool:
        return "float" in self.name


FLOAT, BOOL = DType("float32"), DType("bool")


class Shape:
    def __init__(self, sizes: list[int], code: str) -> None:
        self.sizes = sizes
        self.code = code

    def rank(self) -> Number:
        return Number(len(self.sizes), f"rank({self.code})")

    def numel(self) -> Number:
        return Number(math.prod(self.sizes), f"elements({self.code})")

    def __len__(self) -> int:
        return int(self.rank())

    def __iter__(self) -> Any:
        return iter([self[axis] for axis in range(len(self))])

    def __getitem__(self, axis: Any) -> Any:
        if isinstance(axis, slice):
            return tuple(self)[axis]
        return Number(self.sizes[number(axis).value], f"size({self.code}, {number(axis).code})")

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Shape):
            return bool(Number(self.sizes == other.sizes, f"({self.code} == {other.code})"))
        return isinstance(other, tuple) and tuple(self) == other


@dataclass(eq=False)
class Tensor:
    """`op` is "input", "number", "reduce", "reshaped" or an operation of a formula."""

    op: str
    operands: tuple[Tensor, ...]
    shape: Shape
    dtype: DType
    detail: Any = None  # An input's View, a Number, or a Reduction.
    device = types.SimpleNamespace(type="cpu")

    def __bool__(self) -> bool:
        raise Unsupported("a branch on a tensor's values")

    def __getattr__(self, name: str) -> Any:
        raise Unsupported(f"Tensor.{name}")


@dataclass(frozen=True)
class View:
    index: int
    dtype: DType  # As it lies in memory.
    code: str
    is_plain: bool = True  # It has all of the input's elements, in their order.


@dataclass(eq=False)
class Reduction:
    kind: str  # sum, mean, max or min
    first: Number
    last: Number
    keeps_axes: bool


def input_tensor(view: View, sizes: list[int], dtype: DType) -> Tensor:
    return Tensor("input", (), Shape(list(sizes), f"{view.code}.shape"), dtype, view)


def as_tensor(value: Any) -> Tensor:
    if isinstance(value, Tensor):
        return value
    scalar = number(value)
    return Tensor("number", (), Shape([], ""), FLOAT if isinstance(scalar.value, float) else DType("int64"), scalar)


def common_shape(shapes: list[Shape]) -> Shape:
    columns = itertools.zip_longest(*(reversed(shape.sizes) for shape in shapes), fillvalue=1)
    sizes = [next((size for size in column if size != 1), 1) for column in columns][::-1]
    codes = list(dict.fromkeys(shape.code for shape in shapes if shape.code))
    if len("".join(codes)) > 10_000:
        raise Unsupported("too long a computation")
    return Shape(sizes, "".join(codes) if len(codes) < 2 else f"common({{{', '.join(codes)}}})")


def common_type(operands: list[Tensor]) -> DType:
    types = {operand.dtype for operand in operands if operand.op != "number"} - {BOOL}
    floats = {dtype for dtype in types if dtype.is_floating_point}
    if not floats and any(operand.dtype.is_floating_point for operand in operands):
        return FLOAT
    choice = floats or types or {BOOL}
    if len(choice) > 1 and not floats:
        raise Unsupported("integers of several types")
    return choice.pop() if len(choice) == 1 else DType("float64") if DType("float64") in choice else FLOAT


def as_value(tensor: Tensor) -> Tensor:
    return replace(node("select", tensor, 1, 0), dtype=tensor.dtype) if tensor.op in COMPARISONS else tensor


def node(op: str, *values: Any) -> Tensor:
    operands = [as_tensor(value) for value in values]
    if any(operand.op == "reduce" and not operand.detail.keeps_axes for operand in operands):
        raise Unsupported("arithmetic after a reduction that drops its axis")
    if any(operand.op == "reshaped" for operand in operands):
        raise Unsupported("arithmetic after reshaping a computed tensor")
    condition = [operands.pop(0)] if op == "select" else []
    condition = [item if item.op in COMPARISONS else node("ne", item, 0) for item in condition]
    dtype = BOOL if op in COMPARISONS else common_type(operands)
    if op not in COMPARISONS + EXACT_ON_INTEGERS and not dtype.is_floating_point:
        dtype = FLOAT
    operands = condition + [as_value(operand) for operand in operands]
    return Tensor(op, tuple(operands), common_shape([operand.shape for operand in operands]), dtype)


def convert(tensor: Tensor, dtype: DType) -> Tensor:
    """Floats are computed in fp32 whatever their type, and rounded once at the end."""
    if dtype == tensor.dtype:
        return tensor
    if dtype == BOOL:
        return node("ne", tensor, 0)
    if not dtype.is_floating_point:
        raise Unsupported(f"a conversion to {dtype.name}")
    return replace(as_value(tensor), dtype=dtype)


def reduce(kind: str, tensor: Tensor, axes: Any, keeps_axes: Any) -> Tensor:
    rank = len(tensor.shape.sizes)
    if tensor.op == "reshaped":
        raise Unsupported("a reduction after reshaping a computed tensor")
    if isinstance(axes, Shape):  # As many last axes as it has.
        first, last = -axes.rank(), number(-1)
    elif isinstance(axes, (list, tuple)) and len(axes) > 1:
        listed = sorted(int(axis) % len(tensor.shape) for axis in axes)
        if listed != list(range(listed[0], listed[-1] + 1)):
            raise Unsupported("a reduction over axes that are not adjacent")
        first, last = number(listed[0]), number(listed[-1])
    elif axes is None:
        first, last = number(0), number(-1)
    else:
        first = last = number(axes[0] if isinstance(axes, (list, tuple)) else axes)
    reduction = Reduction(kind, first, last, bool(keeps_axes))
    sizes = list(tensor.shape.sizes)
    begin, end = int(first.value) % rank, int(last.value) % rank + 1
    sizes[begin:end] = [1] * (end - begin) * reduction.keeps_axes
    code = f"reduced({tensor.shape.code}, {first.code}, {last.code}, {str(reduction.keeps_axes).lower()})"
    return Tensor("reduce", (as_value(tensor),), Shape(sizes, code), tensor.dtype, reduction)


def viewed(tensor: Tensor, sizes: list[int], call: str, *arguments: str) -> Tensor:
    if tensor.op != "input":
        raise Unsupported(f"`{call}` of a computed tensor")
    view = replace(tensor.detail, code=f"{tensor.detail.code}.{call}({', '.join(arguments)})")
    view = replace(view, is_plain=view.is_plain and call in ("reshape", "unsqueeze"))
    return input_tensor(view, sizes, tensor.dtype)


def reshape(tensor: Tensor, *shape: Any) -> Tensor:
    wanted = shape[0] if isinstance(shape[0], (Shape, list, tuple)) else shape
    if not isinstance(wanted, Shape):
        numbers = [number(size) for size in wanted]
        listed = ", ".join(item.code if item.is_constant else f"int64_t({item.code})" for item in numbers)
        rest = math.prod(tensor.shape.sizes) // max(math.prod(abs(item.value) for item in numbers), 1)
        sizes = [rest if item.value < 0 else item.value for item in numbers]
        wanted = Shape(sizes, f"reshaped({tensor.shape.code}, {{{listed}}})")
    if tensor.op == "input" and tensor.detail.is_plain:
        return viewed(tensor, wanted.sizes, "reshape", wanted.code)
    return Tensor("reshaped", (tensor,), wanted, tensor.dtype)


def narrow(tensor: Tensor, dim: Any, start: Any, length: Any) -> Tensor:
    sizes = list(tensor.shape.sizes)
    sizes[number(dim).value] = number(length).value
    return viewed(tensor, sizes, "narrow", *(number(value).code for value in (dim, start, length)))


def split(tensor: Tensor, split_size: Any, dim: Any = 0) -> tuple[Tensor, ...]:
    size = tensor.shape[dim]
    if isinstance(split_size, (list, tuple)):
        return tuple(narrow(tensor, dim, sum(split_size[:i]), length) for i, length in enumerate(split_size))
    count = int((size + split_size - 1) // split_size)
    last = size - (count - 1) * split_size
    return tuple(narrow(tensor, dim, i * split_size, split_size if i < count - 1 else last) for i in range(count))


def permute(tensor: Tensor, *dims: Any) -> Tensor:
    order = [int(axis) for axis in (dims[0] if isinstance(dims[0], (list, tuple)) else dims)]
    require(f"{tensor.shape.rank().code} == {len(order)}")
    return viewed(tensor, [tensor.shape.sizes[axis] for axis in order], "permute", f"{{{', '.join(map(str, order))}}}")


def transpose(tensor: Tensor, dim0: Any, dim1: Any) -> Tensor:
    order = list(range(len(tensor.shape)))
    order[dim0], order[dim1] = order[dim1], order[dim0]
    return permute(tensor, order)


def unsqueeze(tensor: Tensor, dim: Any) -> Tensor:
    sizes = list(tensor.shape.sizes)
    sizes.insert(number(dim).value % (len(sizes) + 1), 1)
    return viewed(tensor, sizes, "unsqueeze", number(dim).code)


def index(tensor: Tensor, key: Any) -> Tensor:
    keys = list(key) if isinstance(key, tuple) else [key]
    dots = next((place for place, item in enumerate(keys) if item is Ellipsis), len(keys))
    # Axes before the dots count from the left, and those after them from the right.
    from_right = [(-1 - place, item) for place, item in enumerate(reversed(keys[dots + 1 :]))]
    for axis, item in list(enumerate(keys[:dots])) + from_right:
        if item is None:
            tensor = unsqueeze(tensor, axis)
        elif not isinstance(item, slice) or item.step is not None:
            raise Unsupported("indexing other than by plain slices")
        elif item.start is not None or item.stop is not None:
            size = tensor.shape[axis]
            start, stop = bound(item.start, 0, size), bound(item.stop, size, size)
            tensor = narrow(tensor, axis, start, stop - start)
    return tensor


def bound(end: Any, otherwise: Any, size: Any) -> Any:
    return otherwise if end is None else max(end + size, 0) if end < 0 else min(end, size)
