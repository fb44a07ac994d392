"""PyTorch's core operators on traced tensors. All others are decomposed into these by PyTorch itself."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import tensors as t
from functions import is_nan
from tensors import Tensor, elementwise, replaced
from values import Untraceable, bound, clamped, convert, is_whole, node, product, require, select, value


def summed(x: Tensor, dim: Any = None, keepdim: bool = False, *, dtype: Any = None, combine: str = "add") -> Tensor:
    return t.reduce(combine, accumulated(x, dtype), dim, keepdim)


def accumulated(x: Tensor, dtype: str | None) -> Tensor:
    return t.cast(x, dtype or ("int64" if t.kind_of(x.dtype) == "integer" else x.dtype))


def extreme(combine: str, x: Tensor, dim: Any = None, keepdim: bool = False) -> Any:
    if isinstance(dim, Tensor):
        return elementwise(functools.partial(node, combine), x, dim)
    values = t.reduce(combine, x, dim, keepdim)
    return values if dim is None else (values, t.reduce(combine, x, dim, keepdim, "arg"))


def running_extreme(combine: str, x: Tensor, dim: Any) -> tuple[Tensor, Tensor]:
    values, place = t.scan(combine, x, dim), x.axis(dim)
    wins = Tensor(x.shape, "int64", lambda i: select((x.at(i) == values.at(i)) | is_nan(x.at(i)), i[place], 0))
    return values, t.scan("max", wins, place)


def softmax(x: Tensor, dim: Any, half_to_float: bool = False, logarithm: bool = False) -> Tensor:
    shifted = elementwise(lambda v, peak: v - peak, x, t.reduce("max", x, [dim], True))
    growth = elementwise(functools.partial(node, "exp"), shifted)
    total = t.reduce("add", growth, [dim], True)
    if logarithm:
        return elementwise(lambda v, whole: v - node("ln", whole), shifted, total)
    return elementwise(lambda v, whole: v / whole, growth, total)


def vector_norm(x: Tensor, ord: Any = 2, dim: Any = None, keepdim: bool = False, *, dtype: Any = None) -> Tensor:
    order = value(ord)
    order = next((value(known) for known in (math.inf, -math.inf, 0, 1, 2) if order == known), order)
    sizes = elementwise(functools.partial(node, "abs"), x)
    if math.isinf(order.example):
        return t.reduce("max" if order.example > 0 else "min", sizes, dim, keepdim)
    if is_whole(order, 0):
        return t.reduce("add", elementwise(lambda v: v != 0, x), dim, keepdim)
    total = t.reduce("add", elementwise(lambda v: v**order, x if is_whole(order, 2) else sizes), dim, keepdim)
    return elementwise(lambda v: v ** (1 / order), total)


def normalised(x: Tensor, dims: int, eps: Any, centres: bool) -> Tensor:
    """Over the last dimensions."""
    places = list(range(x.rank - dims, x.rank))
    if centres:
        x = elementwise(lambda v, centre: v - centre, x, t.mean(x, places, True))
    spread = t.mean(elementwise(lambda v: v * v, x), places, True)
    return elementwise(lambda v, square: v / node("sqrt", square + eps), x, spread)


def affine(x: Tensor, weight: Tensor | None, bias: Tensor | None, trailing: int = 0) -> Tensor:
    for operand, op in ((weight, "mul"), (bias, "add")):
        if operand is not None:
            require(
                operand.shape == x.shape[x.rank - trailing - operand.rank : x.rank - trailing], "a weight does not fit"
            )
            x = elementwise(functools.partial(node, op), x, t.reshape(operand, operand.shape + [1] * trailing))
    return x


def layer_norm(
    x: Tensor, shape: Sequence[Any], weight: Any = None, bias: Any = None, eps: Any = 1e-5, *_: Any
) -> Tensor:
    return affine(normalised(x, len(shape), eps, True), weight, bias)


def rms_norm(x: Tensor, shape: Sequence[Any], weight: Any = None, eps: Any = None) -> Tensor:
    return affine(normalised(x, len(shape), 2.0**-23 if eps is None else eps, False), weight, None)


def group_norm(x: Tensor, groups: Any, weight: Any = None, bias: Any = None, eps: Any = 1e-5, *_: Any) -> Tensor:
    """As PyTorch's kernel does, it folds the statistics into a scale and a shift for each channel."""
    size = x.shape[1] // groups
    grouped, places = t.reshape(x, [x.shape[0], groups, size, *x.shape[2:]]), list(range(2, x.rank + 1))
    centre, spread = t.mean(grouped, places), t.variance(grouped, places, 0, False)
    require(all(each is None or each.shape == [x.shape[1]] for each in (weight, bias)), "a weight does not fit")

    def element(i: list[Any]) -> Any:
        group = [i[0], i[1] // size]
        scale = 1 / node("sqrt", spread.at(group) + eps) * (1 if weight is None else weight.at([i[1]]))
        return x.at(i) * scale + ((0.0 if bias is None else bias.at([i[1]])) - centre.at(group) * scale)

    return Tensor(x.shape, x.dtype, element)


def sort(x: Tensor, dim: Any = -1, descending: bool = False, *, stable: Any = None) -> tuple[Tensor, Tensor]:
    return (t.largest if descending else t.smallest)(x, dim)


def topk(x: Tensor, k: Any, dim: Any = -1, largest: bool = True, sorted: bool = True) -> tuple[Tensor, Tensor]:
    return (t.largest if largest else t.smallest)(x, dim, k)


def split(x: Tensor, size: Any, dim: Any = 0) -> list[Tensor]:
    whole = x.shape[x.axis(dim)]
    count = int((whole + size - 1) // size)
    return t.split(x, [value(size)] * (count - 1) + [whole - value(size) * (count - 1)], dim)


def chunk(x: Tensor, chunks: int, dim: Any = 0) -> list[Tensor]:
    whole = x.shape[x.axis(dim)]
    if whole % chunks == 0:
        return t.split(x, [whole // chunks] * chunks, dim)
    return split(x, (whole + chunks - 1) // chunks, dim)


def scatter(
    x: Tensor, dim: Any, index: Tensor, src: Any, reduce: str = "replace", *, include_self: bool = True
) -> Tensor:
    combines = {
        "replace": "replace",
        "add": "add",
        "sum": "add",
        "multiply": "mul",
        "prod": "mul",
        "amin": "min",
        "amax": "max",
    }
    if reduce not in combines or not include_self:
        raise Untraceable(f"it scatters with `{reduce}`" + ("" if include_self else ", without the old values"))
    place = x.axis(dim)
    source = src if isinstance(src, Tensor) else t.full(index.shape, src)
    fits = (index.shape[d] <= source.shape[d] and (d == place or index.shape[d] <= x.shape[d]) for d in range(x.rank))
    require(all(fits), "an index is larger than its tensors")
    return t.scattered(x, source.view(index.shape, list), lambda i: replaced(i, place, index.at(i)), combines[reduce])


def index_add(x: Tensor, dim: Any, index: Tensor, source: Tensor, *, alpha: Any = 1) -> Tensor:
    place = x.axis(dim)
    require(source.shape == replaced(x.shape, place, index.shape[0]), "the source does not fit")
    updates = elementwise(lambda v: v * alpha, source)
    return t.scattered(x, updates, lambda i: replaced(i, place, index.at([i[place]])), "add")


def index_select(x: Tensor, dim: Any, index: Tensor) -> Tensor:
    place, flat = x.axis(dim), t.reshape(index, [-1])
    return x.view(replaced(x.shape, place, flat.shape[0]), lambda i: replaced(i, place, flat.at([i[place]])))


def constant_pad(x: Tensor, margins: Sequence[Any], fill: Any = 0) -> Tensor:
    pairs = [(value(margins[i]), value(margins[i + 1])) for i in range(0, len(margins), 2)]
    return t.pad(x, [(0, 0)] * (x.rank - len(pairs)) + pairs[::-1], fill)


def window_sum(extents: Sequence[Any], counts: Sequence[Any], term: Callable[[list[Any]], Any]) -> Any:
    if not extents:
        return term([])
    return bound(
        "reduce",
        "add",
        extents[0],
        lambda first: window_sum(extents[1:], counts[1:], lambda rest: term([first, *rest])),
        counts[0],
    )


def adaptive_avg_pool(x: Tensor, output_size: Sequence[Any]) -> Tensor:
    outer = x.rank - len(output_size)
    pairs = list(zip(x.shape[outer:], output_size, strict=True))
    require(all(size >= 1 and value(parts) >= 1 for size, parts in pairs), "it pools no elements")
    if all(value(parts).example == 1 for parts in output_size) and all(value(parts) == 1 for parts in output_size):
        return t.mean(x, list(range(outer, x.rank)), True)

    def element(i: list[Any]) -> Any:
        starts = [at * size // parts for at, (size, parts) in zip(i[outer:], pairs, strict=True)]
        ends = [((at + 1) * size + parts - 1) // parts for at, (size, parts) in zip(i[outer:], pairs, strict=True)]
        counts = [end - start for start, end in zip(starts, ends, strict=True)]
        longest = [size // parts + 2 for size, parts in pairs]
        return window_sum(
            longest, counts, lambda steps: x.at(i[:outer] + list(map(sum, zip(starts, steps, strict=True))))
        ) / product(counts)

    return Tensor([*x.shape[:outer], *output_size], x.dtype, element)


def convolution(
    x: Tensor,
    weight: Tensor,
    bias: Any,
    stride: Any,
    padding: Any,
    dilation: Any,
    transposed: bool,
    _: Any,
    groups: Any,
) -> Tensor:
    if transposed or not (weight.shape[1] == 1 and weight.shape[0] == groups):
        raise Untraceable("a convolution across channels needs the matrix unit")
    dims = x.rank - 2
    stride, padding, dilation = (list(given) * (dims // len(given)) for given in (stride, padding, dilation))
    padded = t.pad(x, [(0, 0), (0, 0), *((margin, margin) for margin in padding)], 0.0)
    taps = [int(size) for size in weight.shape[2:]]
    sizes = [(padded.shape[2 + d] - dilation[d] * (taps[d] - 1) - 1) // stride[d] + 1 for d in range(dims)]

    def term(i: list[Any], steps: list[Any]) -> Any:
        places = [i[2 + d] * stride[d] + steps[d] * dilation[d] for d in range(dims)]
        return padded.at([*i[:2], *places]) * weight.at([i[1], 0, *steps])

    result = Tensor([*x.shape[:2], *sizes], x.dtype, lambda i: window_sum(taps, taps, functools.partial(term, i)))
    return affine(result, None, bias, dims)


def sampled_place(coordinate: Any, size: Any, padding: int, aligned: bool) -> Any:
    """`padding` is 0 for zeros, 1 for the border and 2 for reflection."""
    length = convert("real", size)
    place = (coordinate + 1) * ((length - 1) / 2) if aligned else ((coordinate + 1) * length - 1) / 2
    if padding == 2:
        low, span = (0.0, node("max", length - 1, 1.0)) if aligned else (-0.5, length)
        distance = node("abs", place - low)
        turns = node("floor", distance / span)
        rest = distance - turns * span
        place = select(node("floor", turns / 2) * 2 == turns, rest, span - rest) + low
    # Far outside, all places are alike, and these bounds keep them within an integer.
    return clamped(place, -2.0, length + 1) if padding == 0 else clamped(place, 0.0, length - 1)


def grid_sample(x: Tensor, grid: Tensor, interpolation: Any, padding: Any, aligned: bool) -> Tensor:
    if int(interpolation) > 1:
        raise Untraceable("it samples with bicubic interpolation")
    sizes = x.shape[2:]
    require(
        grid.shape[-1] == len(sizes) and grid.shape[0] == x.shape[0] and product(sizes) >= 1, "the grid does not fit"
    )

    def element(i: list[Any]) -> Any:
        choices = []
        for d, size in enumerate(sizes):
            place = sampled_place(grid.at([i[0], *i[2:], len(sizes) - 1 - d]), size, int(padding), aligned)
            low = node("rint" if int(interpolation) else "floor", place)
            index = convert("integer", low)
            choices.append([(index, 1)] if int(interpolation) else [(index, low + 1 - place), (index + 1, place - low)])
        terms = []
        for corner in itertools.product(*choices):
            inside = [clamped(index, 0, size - 1) for (index, _), size in zip(corner, sizes, strict=True)]
            is_inside = functools.reduce(
                lambda a, b: a & b, (at == index for at, (index, _) in zip(inside, corner, strict=True))
            )
            terms.append(select(is_inside, x.at([*i[:2], *inside]) * product(weight for _, weight in corner), 0.0))
        return sum(terms)

    return Tensor([*x.shape[:2], *grid.shape[1:-1]], x.dtype, element)


def resized(x: Tensor, output_size: Sequence[Any], aligned: bool, *scales: Any) -> Tensor:
    """Linear along each axis. The decomposition subtracts neighbours and loses digits that the kernel keeps."""
    outer = x.rank - len(output_size)
    require(product(x.shape[outer:]) >= 1, "it resizes no elements")

    def element(i: list[Any], d: int) -> Any:
        if d == x.rank:
            return x.at(i)
        size, new, scale = x.shape[d], value(output_size[d - outer]), (*scales, None, None, None)[d - outer]
        if aligned:
            place = convert("real", i[d]) * ((size - 1) / node("max", new - 1, 1))
        else:
            place = node("max", (i[d] + 0.5) * (size / new if scale is None else 1 / value(scale)) - 0.5, 0.0)
        low = node("min", convert("integer", place), size - 1)
        share = node("min", place - low, 1.0)
        near, far = (element(replaced(i, d, at), d + 1) for at in (low, node("min", low + 1, size - 1)))
        return near * (1 - share) + far * share

    return Tensor([*x.shape[:outer], *output_size], x.dtype, lambda i: element(i, outer))


def interpolated(x: Tensor, sizes: Any, aligned: bool, scales: Any) -> Tensor:
    sizes = sizes or [convert("integer", size * value(scale)) for size, scale in zip(x.shape[2:], scales, strict=True)]
    return resized(x, sizes, aligned, *scales or [])


def bitwise(op: str, *operands: Any) -> Tensor:
    if any(isinstance(x, Tensor) and x.dtype != "bool" for x in operands):
        raise Untraceable("it works on the bits of integers")
    return elementwise(functools.partial(node, op), *operands)


def arange(*bounds: Any) -> Tensor:
    start, end, step = (0, bounds[0], 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    return t.arange(start, end, step, "int64")


def deviation(x: Tensor, dim: Any = None, *, correction: Any = None, keepdim: bool = False) -> Tensor:
    return t.variance(x, dim, 1 if correction is None else correction, keepdim)


def with_picked(x: Tensor, part: Tensor, dim: Any, index: Any) -> Tensor:
    place = x.axis(dim)
    first = value(index) + x.shape[place] if value(index) < 0 else value(index)
    return t.with_slice(x, t.unsqueeze(part, place), place, first, first + 1)


def same(x: Tensor, *_: Any) -> Tensor:
    return x


LOWERINGS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("clone", "alias", "detach", "_to_copy", "lift_fresh", "lift_fresh_copy"), same),
    **dict.fromkeys(("view", "_unsafe_view"), t.reshape),
    **dict.fromkeys(("empty", "zeros", "empty_strided"), lambda size, *_: t.full(size, 0)),
    **dict.fromkeys(("empty_like", "zeros_like"), lambda x: t.full(x.shape, 0)),
    **dict.fromkeys(("new_empty", "new_zeros"), lambda x, size: t.full(size, 0)),
    **dict.fromkeys(("_adaptive_avg_pool2d", "_adaptive_avg_pool3d"), adaptive_avg_pool),
    **dict.fromkeys(("grid_sampler_2d", "grid_sampler_3d"), grid_sample),
    "interpolate": interpolated,
    **dict.fromkeys(("scatter", "scatter_reduce"), scatter),
    **dict.fromkeys(("index", "_unsafe_index"), lambda x, indices: x.view(*t.indexing(x, indices))),
    **{"ones": lambda size: t.full(size, 1), "full": t.full, "scalar_tensor": lambda number: t.full([], number)},
    **{"full_like": lambda x, fill: t.full(x.shape, fill), "arange": arange, "cat": t.concatenate},
    **{"expand": lambda x, size, implicit=False: t.expand(x, size), "copy": lambda x, src, *_: t.expand(src, x.shape)},
    **{"permute": t.permute, "transpose": t.swap, "unsqueeze": t.unsqueeze, "select": t.pick, "flip": t.flip},
    **{"slice": lambda x, dim=0, *span, **more: t.sliced(x, dim, *span, **more), "repeat": t.repeat},
    **{"squeeze": lambda x, dim=None: t.squeeze(x, t.dims_of(x, dim)), "constant_pad_nd": constant_pad},
    **{"split": split, "chunk": chunk, "split_with_sizes": lambda x, sizes, dim=0: t.split(x, sizes, dim)},
    **{"sum": summed, "prod": functools.partial(summed, combine="mul"), "var": deviation},
    **{"mean": lambda x, dim=None, keepdim=False, dtype=None: t.mean(x, dim, keepdim)},
    **{name: functools.partial(extreme, name) for name in ("max", "min")},
    **{f"a{name}": functools.partial(t.reduce, name) for name in ("max", "min")},
    **{f"arg{name}": functools.partial(t.reduce, name, op="arg") for name in ("max", "min")},
    **{f"cum{name}": functools.partial(running_extreme, name) for name in ("max", "min")},
    **{"any": lambda x, *more: t.reduce("max", t.cast(x, "bool"), *more)},
    **{"all": lambda x, *more: t.reduce("min", t.cast(x, "bool"), *more)},
    **{"cumsum": lambda x, dim, dtype=None: t.scan("add", accumulated(x, dtype), dim)},
    **{"cumprod": lambda x, dim, dtype=None: t.scan("mul", accumulated(x, dtype), dim)},
    **{"_softmax": softmax, "_log_softmax": functools.partial(softmax, logarithm=True), "sort": sort, "topk": topk},
    **{"linalg_vector_norm": vector_norm, "layer_norm": layer_norm, "rms_norm": rms_norm, "group_norm": group_norm},
    **{"gather": lambda x, dim, index, sparse_grad=False: t.gather(x, dim, index), "index_select": index_select},
    **{"scatter_add": functools.partial(scatter, reduce="add"), "index_add": index_add, "convolution": convolution},
    **{
        "index_put": lambda x, indices, values, adds=False: t.with_indexed(
            x, indices, values, "add" if adds else "replace"
        )
    },
    **{"embedding": lambda weight, indices, *_: weight.view(*t.indexing(weight, [indices]))},
    **{"slice_scatter": lambda x, src, dim=0, *span: t.with_slice(x, src, dim, *span), "select_scatter": with_picked},
    **{f"bitwise_{name}": functools.partial(bitwise, op) for name, op in (("and", "both"), ("or", "either"))},
    **{"bitwise_not": functools.partial(bitwise, "negation"), "bitwise_xor": functools.partial(bitwise, "ne")},
}

# How a change of a view reaches the tensor that it shows: these take that tensor, the view, and the view's arguments.
WRITES_THROUGH: dict[str, Callable[..., Tensor]] = {
    "slice": LOWERINGS["slice_scatter"],
    "select": with_picked,
    "transpose": lambda x, part, a, b: t.swap(part, a, b),
    "permute": lambda x, part, dims: t.permute(part, sorted(range(x.rank), key=lambda place: x.axis(dims[place]))),
    **dict.fromkeys(("alias", "detach", "view", "unsqueeze", "squeeze"), lambda x, part, *_: t.reshape(part, x.shape)),
}

OBSTACLES = {
    **dict.fromkeys(
        ("mm", "bmm", "addmm", "baddbmm", "mv", "dot", "_int_mm"), "a product of matrices needs the matrix unit"
    ),
    **dict.fromkeys(
        ("nonzero", "masked_select", "_unique2", "unique_dim", "unique_consecutive", "repeat_interleave"),
        "the size of a result depends on the data",
    ),
    "_local_scalar_dense": "Python reads a number from the data",
}
