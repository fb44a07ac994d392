"""Tensors as a value for each combination of axes, and what PyTorch and numpy both do with them."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

from values import Trace, Untraceable, bound, convert, is_whole, new_axis, node, product, require, select, value

KINDS = {"bool": "truth", "int64": "wide", **dict.fromkeys(("int8", "uint8", "int16", "int32"), "integer")}
KINDS |= dict.fromkeys(("float16", "bfloat16", "float32", "float64"), "real")


def kind_of(dtype: str) -> str:
    if dtype not in KINDS:
        raise Untraceable(f"it computes in {dtype}")
    return KINDS[dtype]


class Tensor:
    def __init__(self, shape: Sequence[Any], dtype: str, element: Callable[[list[Any]], Any]) -> None:
        self.shape: list[Any] = [value(size) for size in shape]
        self.dtype = dtype
        self.axes = [new_axis(size) for size in self.shape]
        self.body = value(element(list(self.axes)))
        self.rank = len(self.shape)

    def at(self, indices: Sequence[Any]) -> Any:
        places = [value(index).number for index in indices]
        return Trace.current.add(["at", self.body.number, [axis.number for axis in self.axes], places])

    def axis(self, dim: Any, extra: int = 0) -> int:
        count = max(self.rank + extra, 1)
        require(-count <= int(dim) < count, f"there is no dimension {int(dim)}")
        return int(dim) % count

    def along(self, indices: list[Any], dim: int) -> Callable[[Any], Any]:
        return lambda index: self.at(replaced(indices, dim, index))

    def view(self, shape: Sequence[Any], source: Callable[[list[Any]], Sequence[Any]]) -> Tensor:
        return Tensor(shape, self.dtype, lambda i: self.at(source(i)))


def replaced(items: Sequence[Any], place: int, item: Any) -> list[Any]:
    return [*items[:place], item, *items[place + 1 :]]


def offset_in(shape: Sequence[Any], indices: Sequence[Any]) -> Any:
    offset: Any = value(0)
    for size, index in zip(shape, indices, strict=True):
        offset = offset * size + convert("integer", index)
    return offset


def in_memory(name: str, role: str, shape: Sequence[Any], dtype: str) -> Tensor:
    kind_of(dtype)
    trace = Trace.current
    trace.tensors.append({"name": name, "role": role, "dtype": dtype, "shape": [value(size).number for size in shape]})
    return Tensor(shape, dtype, lambda i: trace.add(["load", name, offset_in(shape, i).number]))


def store(name: str, source: Tensor, offset: Callable[[list[Any]], Any], combine: str | None = None) -> None:
    """With `combine`, which is "replace" or an operation, offsets may repeat."""
    entry = {"tensor": name, "axes": [axis.number for axis in source.axes], "value": source.body.number}
    Trace.current.stores.append({**entry, "offset": value(offset(list(source.axes))).number, "combine": combine})


def stored(name: str, role: str, source: Tensor, dtype: str) -> Tensor:
    target = in_memory(name, role, source.shape, dtype)
    store(name, source, lambda i: offset_in(source.shape, i))
    return target


def cast(x: Tensor, dtype: str, narrows: bool = False) -> Tensor:
    """With `narrows`, it loses what the type cannot hold. Otherwise reals and short integers keep 32 bits."""
    result = Tensor(x.shape, dtype, lambda i: convert(kind_of(dtype), x.at(i)))
    if narrows and dtype in ("float16", "bfloat16", "int8", "uint8", "int16"):
        result.body = Trace.current.add(["narrow", dtype, result.body.number])
    return result


def full(shape: Sequence[Any], fill: Any, dtype: str = "float32") -> Tensor:
    return Tensor(shape, dtype, lambda _: fill)


def table(shape: Sequence[int], numbers: list[Any], dtype: str) -> Tensor:
    most = 64
    if len(numbers) > most and len(set(numbers)) > 1:
        raise Untraceable(f"it makes a table of more than {most} constants")

    def element(i: list[Any]) -> Any:
        place = offset_in(shape, i)
        others = [(at, number) for at, number in enumerate(numbers) if number != numbers[0]]
        return functools.reduce(lambda rest, entry: select(place == entry[0], entry[1], rest), others, numbers[0])

    return Tensor(shape, dtype, element)


def arange(start: Any, end: Any, step: Any, dtype: str) -> Tensor:
    start, end, step = value(start), value(end), value(step)
    if any(isinstance(each.example, float) for each in (start, end, step)):
        count = -convert("integer", node("floor", (start - end) / step))
    else:
        count = (end - start + (step - 1)) // step if step > 0 else (start - end - step - 1) // -step
    require(count >= 0, "a range ends before it starts")
    return Tensor([count], dtype, lambda i: start + i[0] * step)


def common_size(a: Any, b: Any) -> Any:
    if a is b or is_whole(b, 1) or is_whole(a, 1):
        return b if is_whole(a, 1) else a
    trace = Trace.current
    are_inputs = a.contents[0] == b.contents[0] == "size"
    trace.has_broadcast_an_input |= are_inputs and a.example != b.example
    if trace.broadcasts_at_run_time:
        require((a == b) | (a == 1) | (b == 1), "the shapes do not broadcast")
        return select(a == 1, b, a)
    if a.example == b.example:
        require(a == b, "")
        return b if b.is_number else a
    require((a if a.example == 1 else b) == 1, "the shapes do not broadcast")
    return b if a.example == 1 else a


def common_shape(shapes: Sequence[Sequence[Any]]) -> list[Any]:
    rank = max(map(len, shapes), default=0)
    padded = [[value(1)] * (rank - len(shape)) + list(shape) for shape in shapes]
    return [functools.reduce(common_size, sizes) for sizes in zip(*padded, strict=True)]


def broadcast_at(x: Any, shape: Sequence[Any], indices: Sequence[Any]) -> Any:
    """For a shape that `common_shape` has given."""
    if not isinstance(x, Tensor):
        return value(x)
    own = []
    for size, whole, index in zip(x.shape, shape[len(shape) - x.rank :], indices[len(shape) - x.rank :], strict=True):
        if Trace.current.broadcasts_at_run_time and size is not whole and not size.is_number:
            own.append(index * node("min", size - 1, 1))
        else:
            own.append(index if size.example == whole.example and not is_whole(size, 1) else 0)
    return x.at(own)


def elementwise(function: Callable[..., Any], *operands: Any) -> Tensor:
    tensors = [x for x in operands if isinstance(x, Tensor)]
    shape = common_shape([x.shape for x in tensors])
    dtype = tensors[0].dtype if tensors else "float32"
    return Tensor(shape, dtype, lambda i: function(*(broadcast_at(x, shape, i) for x in operands)))


def expand(x: Tensor, sizes: Sequence[Any]) -> Tensor:
    old = [None] * (len(sizes) - x.rank) + x.shape
    shape = [old[i] if is_whole(size, -1) else value(size) for i, size in enumerate(sizes)]
    shape = common_shape([shape, x.shape])
    return Tensor(shape, x.dtype, lambda i: broadcast_at(x, shape, i))


def reshape(x: Tensor, sizes: Sequence[Any]) -> Tensor:
    shape = [value(size) for size in sizes]
    first, last = 0, 0
    while first < min(x.rank, len(shape)) and x.shape[first] is shape[first]:
        first += 1
    while first + last < min(x.rank, len(shape)) and x.shape[-1 - last] is shape[-1 - last]:
        last += 1
    old, new = x.shape[first : x.rank - last], shape[first : len(shape) - last]
    rest = product(size for size in new if size.example >= 0)
    new = [product(old) // rest if size.example < 0 and size < 0 else size for size in new]
    require(product(old) == product(new), "a new shape has another number of elements")

    def source(i: list[Any]) -> list[Any]:
        flat = offset_in(new, i[first : len(i) - last])
        middle: list[Any] = []
        for place, size in reversed(list(enumerate(old))):
            is_outermost = all(is_whole(each, 1) for each in old[:place])
            middle.insert(0, 0 if is_whole(size, 1) else flat if is_outermost else flat % size)
            flat = flat // size
        return [*i[:first], *middle, *i[len(i) - last :]]

    return x.view([*shape[:first], *new, *shape[len(shape) - last :]], source)


def permute(x: Tensor, dims: Sequence[Any]) -> Tensor:
    order = [x.axis(dim) for dim in dims]
    require(sorted(order) == list(range(x.rank)), "the dimensions are no permutation")
    return x.view([x.shape[dim] for dim in order], lambda i: [i[order.index(dim)] for dim in range(x.rank)])


def swap(x: Tensor, a: Any, b: Any) -> Tensor:
    first, second = x.axis(a), x.axis(b)
    return permute(x, [second if dim == first else first if dim == second else dim for dim in range(x.rank)])


def unsqueeze(x: Tensor, dim: Any) -> Tensor:
    place = x.axis(dim, 1)
    return x.view([*x.shape[:place], 1, *x.shape[place:]], lambda i: i[:place] + i[place + 1 :])


def pick(x: Tensor, dim: Any, index: Any) -> Tensor:
    place, index = x.axis(dim), value(index)
    index = index + x.shape[place] if index < 0 else index
    require(index >= 0 and index < x.shape[place], "an index is out of range")
    return x.view(x.shape[:place] + x.shape[place + 1 :], lambda i: [*i[:place], index, *i[place:]])


def squeeze(x: Tensor, dims: Sequence[Any]) -> Tensor:
    for place in sorted({x.axis(dim) for dim in dims}, reverse=True):
        x = pick(x, place, 0) if x.rank > 0 and x.shape[place] == 1 else x
    return x


def span_of(size: Any, start: Any, end: Any, step: Any) -> tuple[Any, Any]:
    """The first index and the length of a slice with a positive step."""

    def inside(given: Any, default: Any) -> Any:
        if given is None or (value(given).is_number and value(given).example >= 2**62):
            return size if given is not None else default
        edge = value(given)
        if edge.contents[0] == "floordiv" and edge.contents[1] == size.number and edge.example >= 0:
            require(Trace.current.known[repr(Trace.current.nodes[edge.contents[2]])] >= 1, "")
            return edge
        if is_whole(edge, 0):
            return edge
        return (edge + size if edge + size >= 0 else value(0)) if edge < 0 else edge if edge <= size else size

    require(value(step) >= 1, "a slice's step is not positive")
    first, last = inside(start, value(0)), inside(end, size)
    is_ordered = is_whole(first, 0) or last is size or first <= last
    return first, (last - first + (value(step) - 1)) // step if is_ordered else value(0)


def sliced(x: Tensor, dim: Any, start: Any = None, end: Any = None, step: Any = 1) -> Tensor:
    place = x.axis(dim)
    first, length = span_of(x.shape[place], start, end, step)
    return x.view(replaced(x.shape, place, length), lambda i: replaced(i, place, first + i[place] * step))


def with_slice(x: Tensor, part: Tensor, dim: Any, start: Any = None, end: Any = None, step: Any = 1) -> Tensor:
    place = x.axis(dim)
    size, step = x.shape[place], value(step)
    first, length = span_of(size, start, end, step)
    if length is size:
        return part
    if length == 0:
        return x
    reaches_end = step.is_number and first.is_number and first < step and length * step == size

    def element(i: list[Any]) -> Any:
        if reaches_end:
            return select(i[place] % step == first, part.along(i, place)(i[place] // step), x.at(i))
        inner = (i[place] - first) // step
        is_inside = (inner >= 0) & (inner < length) & ((i[place] - first) % step == 0)
        return select(is_inside, part.along(i, place)(node("min", node("max", inner, 0), length - 1)), x.at(i))

    return Tensor(x.shape, x.dtype, element)


def flip(x: Tensor, dims: Sequence[Any]) -> Tensor:
    places = {x.axis(dim) for dim in dims}
    return x.view(x.shape, lambda i: [x.shape[d] - 1 - i[d] if d in places else i[d] for d in range(x.rank)])


def repeat(x: Tensor, times: Sequence[Any]) -> Tensor:
    x = reshape(x, [1] * (len(times) - x.rank) + x.shape)
    counts = [1] * (x.rank - len(times)) + list(times)
    shape = [size * count for size, count in zip(x.shape, counts, strict=True)]
    return x.view(shape, lambda i: [i[d] if is_whole(counts[d], 1) else i[d] % x.shape[d] for d in range(x.rank)])


def split(x: Tensor, sizes: Sequence[Any], dim: Any) -> list[Tensor]:
    place = x.axis(dim)

    def part(first: Any, size: Any) -> Tensor:
        return x.view(replaced(x.shape, place, size), lambda i: replaced(i, place, i[place] + first))

    require(sum(sizes, value(0)) == x.shape[place], "the parts do not make the whole")
    return [part(sum(sizes[:number], value(0)), size) for number, size in enumerate(sizes)]


def concatenate(parts: Sequence[Tensor], dim: Any = 0) -> Tensor:
    place = parts[0].axis(dim)
    parts = [part for part in parts if part.shape[place].example > 0 or part.shape[place] > 0] or parts[:1]
    for part in parts[1:]:
        require(replaced(part.shape, place, 0) == replaced(parts[0].shape, place, 0), "the parts do not fit together")
    sizes = [part.shape[place] for part in parts]
    are_equal = all(size.example == sizes[0].example for size in sizes) and all(size == sizes[0] for size in sizes)

    def element(i: list[Any]) -> Any:
        result, end = None, sum(sizes, value(0))
        for number, part in reversed(list(enumerate(parts))):
            first = end - sizes[number]
            inner = i[place] % sizes[0] if are_equal else node("min", node("max", i[place] - first, 0), end - first - 1)
            is_here = i[place] // sizes[0] == number if are_equal else i[place] < end
            own = part.along(i, place)(inner)
            result, end = own if result is None else select(is_here, own, result), first
        return result

    length = sizes[0] * len(sizes) if are_equal else sum(sizes, value(0))
    return parts[0] if len(parts) == 1 else Tensor(replaced(parts[0].shape, place, length), parts[0].dtype, element)


def pad(x: Tensor, margins: Sequence[tuple[Any, Any]], fill: Any) -> Tensor:
    """`margins` has a pair for each dimension."""

    def element(i: list[Any]) -> Any:
        is_inside, source = value(True), []
        for index, size, (before, after) in zip(i, x.shape, margins, strict=True):
            inner = index - before
            if not is_whole(before, 0):
                is_inside, inner = is_inside & (inner >= 0), node("max", inner, 0)
            if not is_whole(after, 0):
                is_inside, inner = is_inside & (index - before < size), node("min", inner, size - 1)
            source.append(inner)
        return select(is_inside, x.at(source), fill)

    require(product(x.shape) >= 1, "an empty tensor is padded")
    return Tensor(
        [size + before + after for size, (before, after) in zip(x.shape, margins, strict=True)], x.dtype, element
    )


def dims_of(x: Tensor, dims: Any) -> list[int]:
    if dims is None or (isinstance(dims, (list, tuple)) and not dims) or x.rank == 0:
        return list(range(x.rank))
    return sorted({x.axis(dim) for dim in (dims if isinstance(dims, (list, tuple)) else [dims])})


def reduce(combine: str, x: Tensor, dims: Any = None, keeps_dims: bool = False, op: str = "reduce") -> Tensor:
    """With the `op` "arg", it gives where the first extreme stands."""
    places = dims_of(x, dims)
    if op == "arg" and len(places) != 1:
        result = reduce(combine, reshape(x, [-1]), 0, False, op)
        return reshape(result, [1] * x.rank) if keeps_dims else result
    for place in reversed(places):
        require(x.shape[place] >= 1, "it reduces no elements")
        x = reduced_once(op, combine, x, place)
    return x if keeps_dims else squeeze(x, places)


def reduced_once(op: str, combine: str, x: Tensor, place: int) -> Tensor:
    shape = replaced(x.shape, place, 1)
    return Tensor(shape, x.dtype, lambda i: bound(op, combine, x.shape[place], x.along(i, place)))


def count_of(x: Tensor, dims: Any) -> Any:
    return convert("real", product(x.shape[place] for place in dims_of(x, dims)))


def mean(x: Tensor, dims: Any = None, keeps_dims: bool = False) -> Tensor:
    return elementwise(
        lambda total: total * (1 / count_of(x, dims)), reduce("add", cast(x, "float32"), dims, keeps_dims)
    )


def variance(x: Tensor, dims: Any, correction: Any, keeps_dims: bool) -> Tensor:
    squares = elementwise(lambda v, centre: (v - centre) * (v - centre), x, mean(x, dims, True))
    share = 1 / node("max", count_of(x, dims) - correction, 0.0)
    return elementwise(lambda total: total * share, reduce("add", squares, dims, keeps_dims))


def scan(combine: str, x: Tensor, dim: Any) -> Tensor:
    place = x.axis(dim)
    return Tensor(x.shape, x.dtype, lambda i: bound("reduce", combine, x.shape[place], x.along(i, place), i[place] + 1))


def largest(x: Tensor, dim: Any, count: Any = None) -> tuple[Tensor, Tensor]:
    """The values from the largest down, with NaN first, and their indices."""
    place = x.axis(dim)
    size = x.shape[place]
    require(count is None or (value(count) >= 0 and count <= size), "it takes more values than there are")
    shape = replaced(x.shape, place, size if count is None else count)

    def ranked(op: str, dtype: str) -> Tensor:
        return Tensor(shape, dtype, lambda i: bound(op, "add", size, x.along(i, place), size, i[place]))

    return ranked("sorted", x.dtype), ranked("order", "int64")


def smallest(x: Tensor, dim: Any, count: Any = None) -> tuple[Tensor, Tensor]:
    """From the smallest up, with NaN last."""
    if kind_of(x.dtype) != "real":
        # Unlike -v, -1 - v never overflows.
        mirror: Any = (lambda v: -1 - v) if x.dtype in ("int32", "int64") else (lambda v: -convert("real", v))
        values, indices = largest(elementwise(mirror, x), dim, count)
        return elementwise(mirror, values), indices
    # NaN takes the place of infinity, and that moves up to the next float.
    most = float.fromhex("0x1.fffffep127")
    indices = largest(
        elementwise(lambda v: select(node("ne", v, v), -math.inf, node("max", -v, -most)), x), dim, count
    )[1]
    return gather(x, dim, indices), indices


def gather(x: Tensor, dim: Any, index: Tensor) -> Tensor:
    place = x.axis(dim)
    require(index.rank == x.rank, "an index has another rank than its tensor")
    require(
        all(d == place or index.shape[d] <= x.shape[d] for d in range(x.rank)), "an index is larger than its tensor"
    )
    return x.view(index.shape, lambda i: replaced(i, place, index.at(i)))


def from_the_end(index: Any, size: Any) -> Any:
    index = convert("integer", index)
    return select(index < 0, index + size, index)


def indexing(x: Tensor, indices: Sequence[Tensor | None]) -> tuple[list[Any], Callable[[list[Any]], list[Any]]]:
    """The shape that indexing with tensors gives, and where in `x` each of its elements lies."""
    given = {place: index for place, index in enumerate(indices) if index is not None}
    if any(index.dtype == "bool" for index in given.values()):
        raise Untraceable("it picks elements by a mask, so the result's size depends on the data")
    picked = common_shape([index.shape for index in given.values()])
    others = [place for place in range(x.rank) if place not in given]
    start = min(given) if max(given) - min(given) < len(given) else 0

    def source(i: list[Any]) -> list[Any]:
        own, rest = i[start : start + len(picked)], iter(i[:start] + i[start + len(picked) :])
        return [
            from_the_end(broadcast_at(given[d], picked, own), x.shape[d]) if d in given else next(rest)
            for d in range(x.rank)
        ]

    kept = [x.shape[place] for place in others]
    return [*kept[:start], *picked, *kept[start:]], source


def scattered(base: Tensor, updates: Tensor, target: Callable[[list[Any]], list[Any]], combine: str) -> Tensor:
    """`base`, with each update put where `target` says. Anything but "replace" works on 32 bits or more."""
    name = f"workspace[{len(Trace.current.tensors)}]"
    wider = {"real": "float32", "wide": "int64"}.get(kind_of(base.dtype), "int32")
    result = stored(name, "workspace", base, base.dtype if combine == "replace" and base.dtype != "float64" else wider)
    store(name, updates, lambda i: offset_in(base.shape, target(i)), combine)
    return result


def with_indexed(x: Tensor, indices: Sequence[Tensor | None], updates: Tensor, combine: str) -> Tensor:
    mask = indices[0]
    if len(indices) == 1 and mask is not None and mask.dtype == "bool" and updates.rank <= x.rank - mask.rank:
        require(mask.shape == x.shape[: mask.rank], "a mask does not fit its tensor")
        spread = reshape(mask, mask.shape + [1] * (x.rank - mask.rank))
        return elementwise(lambda v, m, u: select(m, u if combine == "replace" else v + u, v), x, spread, updates)
    shape, target = indexing(x, indices)
    return scattered(x, expand(updates, shape), target, combine)
