"""Runs a function on arrays that hold no data. numpy hands each call on them to us, by its protocols for that."""

from __future__ import annotations

import contextlib
import functools
import math
import types
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensors as t
from functions import ELEMENTWISE, OVERFLOWING, clamp
from values import Untraceable, Value, convert, node, product, select, value

# numpy's names where PyTorch has others.
UFUNCS = {
    "subtract": "sub",
    "multiply": "mul",
    "divide": "div",
    "true_divide": "div",
    "negative": "neg",
    "power": "pow",
}
UFUNCS |= {"absolute": "abs", "fabs": "abs", "rint": "round", "less": "lt", "less_equal": "le", "greater": "gt"}
UFUNCS |= {"greater_equal": "ge", "equal": "eq", "not_equal": "ne", "expit": "sigmoid"}
ON_TRUTHS = {"bitwise_and": "logical_and", "bitwise_or": "logical_or", "invert": "logical_not"}


def tensor_of(given: Any) -> Any:
    if isinstance(given, Array):
        return given.tensor
    if isinstance(given, (np.ndarray, list, tuple)):
        array = np.asarray(given)
        return t.table(array.shape, array.ravel().tolist(), array.dtype.name)
    return given


def sample_of(given: Any) -> Any:
    """Something of the same type, from which numpy tells the type of a result."""
    return (
        np.ones(1, given.dtype)
        if isinstance(given, (Array, np.ndarray))
        else given.example
        if isinstance(given, Value)
        else given
    )


def shape_of(*sizes: Any) -> list[Any]:
    return list(sizes[0] if len(sizes) == 1 and isinstance(sizes[0], (list, tuple)) else sizes)


def apply_ufunc(self: Any, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
    with np.errstate(all="ignore"):
        dtype = ufunc(*map(sample_of, inputs)).dtype.name
    name = (UFUNCS | ON_TRUTHS if dtype == "bool" else UFUNCS).get(ufunc.__name__, ufunc.__name__)
    targets = options.pop("out", ())
    if method != "__call__" or options or name not in ELEMENTWISE:
        raise Untraceable(
            f"the generator has no numpy.{ufunc.__name__}" + ("" if method == "__call__" else f".{method}")
        )
    operands = [tensor_of(each) for each in inputs]
    if not any(isinstance(each, t.Tensor) for each in operands):
        return ELEMENTWISE[name](*map(value, operands))
    result = Array(t.cast(t.elementwise(ELEMENTWISE[name], *operands), dtype, name in OVERFLOWING and "int" in dtype))
    for target in targets:
        target[...] = result
    return targets[0] if targets else result


def reduction(combine: str, op: str = "reduce", dtype: str | None = None) -> Any:
    def apply(a: Array, axis: Any = None, keepdims: bool = False) -> t.Tensor:
        source = t.cast(a.tensor, "bool") if dtype == "bool" else a.tensor
        counts = combine in ("add", "mul") and t.kind_of(source.dtype) != "real"
        if counts and source.dtype != "bool":
            source = t.cast(source, "int64")
        return t.cast(t.reduce(combine, source, axis, keepdims, op), dtype or ("int64" if counts else source.dtype))

    return apply


def argsort(a: Array, axis: Any = -1, kind: Any = None, stable: Any = None) -> t.Tensor:
    """The order of negated values is the descending one, as the chips sort it. That puts NaN first, not last."""
    return t.largest(t.elementwise(lambda v: -v, a.tensor), axis)[1]


def take_along_axis(arr: Array, indices: Array, axis: Any = -1) -> t.Tensor:
    place = arr.tensor.axis(axis)
    shape = t.common_shape([t.replaced(arr.tensor.shape, place, value(1)), indices.tensor.shape])
    return t.gather(arr.tensor, place, t.expand(indices.tensor, shape))


def split(ary: Array, parts: Any, axis: Any = 0) -> list[t.Tensor]:
    size = ary.tensor.shape[ary.tensor.axis(axis)]
    if not isinstance(parts, (list, tuple)):
        return t.split(ary.tensor, [size // parts] * int(parts), axis)
    return [t.sliced(ary.tensor, axis, start, end) for start, end in zip([None, *parts], [*parts, None], strict=True)]


def repeat(a: Array, repeats: Any, axis: Any) -> t.Tensor:
    place = a.tensor.axis(axis)
    shape = t.replaced(a.tensor.shape, place, a.tensor.shape[place] * repeats)
    return a.tensor.view(shape, lambda i: t.replaced(i, place, i[place] // repeats))


def promoted(function: Callable[..., Any], *operands: Any, leading: Sequence[Any] = ()) -> t.Tensor:
    dtype = np.result_type(*map(sample_of, operands)).name
    return t.cast(t.elementwise(function, *map(tensor_of, (*leading, *operands))), dtype)


def deviation(a: Array, axis: Any = None, ddof: Any = 0, keepdims: bool = False) -> t.Tensor:
    return t.elementwise(functools.partial(node, "sqrt"), t.variance(a.tensor, axis, ddof, keepdims))


def norm(x: Array, *, axis: Any = None, keepdims: bool = False) -> t.Tensor:
    squares = t.reduce("add", t.elementwise(lambda v: v * v, x.tensor), axis, keepdims)
    return t.elementwise(functools.partial(node, "sqrt"), squares)


def like(fill: Any) -> Any:
    return lambda a, dtype=None: t.full(a.tensor.shape, fill, np.dtype(dtype or a.dtype).name)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{"sum": reduction("add"), "prod": reduction("mul"), "any": reduction("max", dtype="bool")},
    **{"all": reduction("min", dtype="bool"), "std": deviation, "norm": norm},
    **{name: reduction(name[-3:]) for name in ("max", "amax", "min", "amin")},
    **{f"arg{name}": reduction(name, "arg", "int64") for name in ("max", "min")},
    "mean": lambda a, axis=None, keepdims=False: t.cast(t.mean(a.tensor, axis, keepdims), "float64"),
    "var": lambda a, axis=None, ddof=0, keepdims=False: t.variance(a.tensor, axis, ddof, keepdims),
    **{
        "cumsum": lambda a, axis: t.scan("add", a.tensor, axis),
        "cumprod": lambda a, axis: t.scan("mul", a.tensor, axis),
    },
    "sort": lambda a, axis=-1, kind=None: t.elementwise(lambda v: -v, t.largest((-a).tensor, axis)[0]),
    **{"argsort": argsort, "take_along_axis": take_along_axis, "split": split, "repeat": repeat},
    "where": lambda condition, a, b: promoted(select, a, b, leading=[condition]),
    "clip": lambda a, low=None, high=None: promoted(
        clamp, a, -math.inf if low is None else low, math.inf if high is None else high
    ),
    **dict.fromkeys(("round", "around"), lambda a: np.rint(a).tensor if a.dtype.kind == "f" else a.tensor),
    "reshape": lambda a, *shape: t.reshape(a.tensor, shape_of(*shape)),
    **dict.fromkeys(("ravel", "flatten"), lambda a: t.reshape(a.tensor, [-1])),
    "transpose": lambda a, *axes: t.permute(a.tensor, shape_of(*axes) or range(a.ndim)[::-1]),
    "swapaxes": lambda a, first, second: t.swap(a.tensor, first, second),
    "expand_dims": lambda a, axis: t.unsqueeze(a.tensor, axis),
    "squeeze": lambda a, axis=None: t.squeeze(a.tensor, t.dims_of(a.tensor, axis)),
    "flip": lambda a, axis=None: t.flip(a.tensor, t.dims_of(a.tensor, axis)),
    "broadcast_to": lambda a, shape: t.expand(a.tensor, shape_of(shape)),
    "tile": lambda a, reps: t.repeat(a.tensor, shape_of(reps)),
    "take": lambda a, indices, axis: a.tensor.view(
        *t.indexing(a.tensor, [None] * a.tensor.axis(axis) + [tensor_of(indices)])
    ),
    "concatenate": lambda arrays, axis=0: t.concatenate([tensor_of(each) for each in arrays], axis),
    "stack": lambda arrays, axis=0: t.concatenate([t.unsqueeze(tensor_of(each), axis) for each in arrays], axis),
    **{"zeros_like": like(0), "empty_like": like(0), "ones_like": like(1), "copy": lambda a: a.tensor},
    "full_like": lambda a, fill, dtype=None: like(fill)(a, dtype),
    "astype": lambda a, dtype, copy=True: t.cast(a.tensor, np.dtype(dtype).name, np.dtype(dtype).kind == a.dtype.kind),
}
VIEWS = {"reshape", "ravel", "transpose", "swapaxes", "expand_dims", "squeeze", "flip", "broadcast_to", "split"}


def call(name: str, *args: Any, **options: Any) -> Any:
    if name not in FUNCTIONS:
        raise Untraceable(f"the generator has no numpy.{name}")
    result = FUNCTIONS[name](*args, **options)
    base = args[0] if name in VIEWS else None
    return [Array(each, base) for each in result] if isinstance(result, list) else Array(result, base)


class Array(np.lib.mixins.NDArrayOperatorsMixin):
    def __init__(self, tensor: t.Tensor, base: Array | None = None) -> None:
        self.own = tensor
        self.base = base
        self.seen = base.tensor if base is not None else None

    @property
    def tensor(self) -> t.Tensor:
        if self.base is not None and self.base.tensor is not self.seen:
            raise Untraceable("it reads a view of an array that it has changed since")
        return self.own

    shape = property(lambda self: tuple(size.example if size.is_number else size for size in self.own.shape))
    ndim = property(lambda self: self.own.rank)
    size = property(lambda self: product(self.own.shape))
    dtype = property(lambda self: np.dtype(self.own.dtype))
    T = property(lambda self: call("transpose", self))
    __array_ufunc__ = apply_ufunc

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        return call(function.__name__, *args, **options)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in ("sort", "item"):
            raise AttributeError(name)
        return functools.partial(call, name, self)

    def __array__(self, *_: Any, **__: Any) -> Any:
        raise Untraceable("Python reads the data")

    __bool__ = __float__ = __int__ = __array__

    def __len__(self) -> int:
        return int(self.own.shape[0])

    def places(self, key: Any) -> list[Any]:
        """The parts of an index, with its ellipsis written out."""
        parts = list(key) if isinstance(key, tuple) else [key]
        missing = [slice(None)] * (self.ndim - sum(part is not None and part is not ... for part in parts))
        at = next((i for i, part in enumerate(parts) if part is ...), len(parts))
        return parts[:at] + missing + parts[at + 1 :]

    def __getitem__(self, key: Any) -> Array:
        x, arrays = self.tensor, list[Any]()
        parts = self.places(key)
        has_arrays = any(isinstance(part, (Array, np.ndarray, list)) for part in parts)
        for part in parts:
            dim = len(arrays)
            if part is None:
                x = t.unsqueeze(x, dim)
            elif isinstance(part, slice):
                reverses = part.start is None and part.stop is None and isinstance(part.step, int) and part.step == -1
                x = (
                    t.flip(x, [dim])
                    if reverses
                    else t.sliced(x, dim, part.start, part.stop, 1 if part.step is None else part.step)
                )
            elif not has_arrays:
                x = t.pick(x, dim, part)
                continue
            is_index = part is not None and not isinstance(part, slice)
            arrays.append(
                (tensor_of(part) if np.ndim(sample_of(part)) else t.full([], part, "int64")) if is_index else None
            )
        return Array(x.view(*t.indexing(x, arrays))) if has_arrays else Array(x, self)

    def __setitem__(self, key: Any, given: Any) -> None:
        if self.base is not None:
            raise Untraceable("it changes an array through a view")
        new = tensor_of(given)
        new = new if isinstance(new, t.Tensor) else t.full([], new)
        if isinstance(key, Array):
            self.own = t.cast(t.with_indexed(self.own, [key.tensor], new, "replace"), self.own.dtype)
            return
        parts = self.places(key)
        if not all(isinstance(part, slice) for part in parts):
            raise Untraceable("it assigns to something other than slices")

        def assigned(x: t.Tensor, dim: int) -> t.Tensor:
            if dim == x.rank:
                return t.expand(new, x.shape)
            span = (parts[dim].start, parts[dim].stop, 1 if parts[dim].step is None else parts[dim].step)
            return t.with_slice(x, assigned(t.sliced(x, dim, *span), dim + 1), dim, *span)

        self.own = t.cast(assigned(self.own, 0), self.own.dtype)


def arange(*bounds: Any, dtype: Any = None) -> Array:
    start, end, step = (0, bounds[0], 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    name = np.dtype(dtype or np.result_type(*map(sample_of, bounds))).name
    return Array(t.cast(t.arange(start, end, step, name), name))


def filled(shape: Any, fill: Any, dtype: Any = "float64") -> Array:
    return Array(t.full(shape_of(shape), fill, np.dtype(dtype).name))


def unchanged(plain: Any) -> Any:
    return (
        lambda a, dtype=None: (a if dtype is None else a.astype(dtype))
        if isinstance(a, Array)
        else plain(a, dtype=dtype)
    )


class Numpy:
    """numpy's functions that make an array from sizes are not dispatched, so a golden function gets these."""

    arange, full = staticmethod(arange), staticmethod(filled)
    zeros = empty = staticmethod(lambda shape, dtype="float64": filled(shape, 0, dtype))
    ones = staticmethod(lambda shape, dtype="float64": filled(shape, 1, dtype))
    asarray, ascontiguousarray = staticmethod(unchanged(np.asarray)), staticmethod(unchanged(np.ascontiguousarray))

    def __getattr__(self, name: str) -> Any:
        return getattr(np, name)


class Front:
    def __init__(self) -> None:
        Value.__array_ufunc__ = apply_ufunc  # type: ignore[attr-defined]
        self.input_types: list[str] = []

    def given(self, argument: Any) -> Any:
        if isinstance(argument, list):
            return [self.given(item) for item in argument]
        if not isinstance(argument, t.Tensor):
            return argument
        self.input_types.append(argument.dtype)
        # As when the function is run.
        wider = {"real": "float64", "truth": "bool"}.get(t.kind_of(argument.dtype), "int64")
        return Array(t.cast(argument, wider))

    def tracing(self) -> Any:
        return contextlib.nullcontext()

    def adapt(self, names: dict[str, Any]) -> None:
        """Changes the modules that the function's file has imported."""
        own = {name: functools.partial(node, op) for name, op in (("sqrt", "sqrt"), ("exp", "exp"), ("pow", "pow"))}
        symbolic = {
            name: lambda *numbers, call=call: call(*(convert("real", each) for each in numbers))
            for name, call in own.items()
        }
        for name, module in list(names.items()):
            if module is np or module is math:
                names[name] = Numpy() if module is np else types.SimpleNamespace(**{**vars(math), **symbolic})

    def result(self, returned: Any) -> t.Tensor | None:
        if not isinstance(returned, (Array, np.ndarray)):
            return None
        # The inputs were widened, so doubles stand for the type of the first that is real.
        real = next((dtype for dtype in self.input_types if t.kind_of(dtype) == "real"), "float32")
        tensor = tensor_of(returned)
        return t.cast(tensor, real if tensor.dtype == "float64" else tensor.dtype)
