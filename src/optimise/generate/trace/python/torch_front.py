"""Runs a function on tensors that hold no data, and notes each operator that PyTorch dispatches."""

from __future__ import annotations

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any

import tensors as t
import torch
from aten import LOWERINGS, OBSTACLES, WRITES_THROUGH
from functions import ELEMENTWISE, OVERFLOWING
from torch._decomp import core_aten_decompositions
from torch._dispatch.python import enable_python_dispatcher
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map
from torch_sizes import SYMBOLIC, Sizes
from values import Trace, Untraceable, Value

DECOMPOSITIONS = dict(core_aten_decompositions())
# They say where and how a result is stored, which changes no value.
PLACEMENT = ("layout", "device", "pin_memory", "memory_format", "non_blocking")


def name_of(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.")


class Cell:
    """What a tensor holds now. That of a view follows from its parent's."""

    def __init__(self, tensor: t.Tensor, parent: Cell | None = None) -> None:
        self.tensor = tensor
        self.parent = parent
        self.seen = parent.read() if parent else None
        self.replay: Callable[[t.Tensor], t.Tensor] | None = None
        self.write_back: Callable[[t.Tensor, t.Tensor], t.Tensor] | None = None
        self.is_contiguous = True

    def read(self) -> t.Tensor:
        if self.parent and self.parent.read() is not self.seen:
            if self.replay is None:
                raise Untraceable("it changes a tensor in place, of which it may hold a view or a copy")
            self.seen = self.parent.read()
            self.tensor = self.replay(self.seen)
        return self.tensor

    def write(self, tensor: t.Tensor) -> None:
        if self.parent and self.write_back is None:
            raise Untraceable("it changes a tensor in place through this kind of view")
        if self.parent and self.write_back:
            self.parent.write(self.write_back(self.parent.read(), tensor))
            self.seen = self.parent.read()
        self.tensor = tensor


class Traced(torch.Tensor):  # type: ignore[misc]
    cell: Cell
    __torch_function__ = torch._C._disabled_torch_function_impl

    @classmethod
    def __torch_dispatch__(cls, *_: Any, **__: Any) -> Any:
        raise Untraceable("a tensor is used outside the function")


class Front:
    def __init__(self) -> None:
        self.sizes = Sizes()

    def wrap(self, cell: Cell) -> Any:
        shape = self.sizes.for_torch(cell.tensor.shape)
        with self.sizes.environment.suppress_guards():
            strides = [functools.reduce(lambda a, b: a * b, shape[i + 1 :], 1) for i in range(len(shape))]
            dtype = getattr(torch, cell.tensor.dtype)
            traced = torch.Tensor._make_wrapper_subclass(Traced, shape, strides=strides, dtype=dtype, device="cpu")
        traced.cell = cell
        return traced

    def given(self, argument: Any) -> Any:
        """What the function gets for a tensor, an attribute or a list of them."""
        if isinstance(argument, list):
            return [self.given(item) for item in argument]
        return self.wrap(Cell(argument)) if isinstance(argument, t.Tensor) else self.sizes.for_torch(argument)

    def ours(self, argument: Any) -> Any:
        if isinstance(argument, Traced):
            return argument.cell.read()
        if isinstance(argument, torch.Tensor):
            with torch.utils._python_dispatch._disable_current_modes():
                return t.table(list(argument.shape), argument.reshape(-1).tolist(), name_of(argument.dtype))
        if isinstance(argument, SYMBOLIC):
            return self.sizes.from_torch(argument)
        return name_of(argument) if isinstance(argument, torch.dtype) else argument

    def expected(self, function: Any, args: Any, kwargs: Any) -> Any:
        """PyTorch's own result for the example's sizes, which tells the types and checks the arguments."""

        def example(argument: Any) -> Any:
            own = self.ours(argument) if isinstance(argument, (torch.Tensor, *SYMBOLIC)) else argument
            if isinstance(own, t.Tensor):
                return torch.empty([size.example for size in own.shape], dtype=argument.dtype, device="meta")
            return own.example if isinstance(own, Value) else own

        kwargs = {name: "meta" if name == "device" else given for name, given in kwargs.items()}
        with torch.utils._python_dispatch._disable_current_modes():
            return function(*tree_map(example, args), **tree_map(example, kwargs))

    def typed(self, name: str, result: t.Tensor, like: Any, source: Any) -> t.Tensor:
        if [size.example for size in result.shape] != list(like.shape):
            raise Untraceable(f"this use of {name} is not supported")
        dtype, old = name_of(like.dtype), source.dtype if isinstance(source, t.Tensor) else "float32"
        if like.dtype.is_floating_point:
            # The reference runs in doubles, where a cast back to an input's type loses nothing.
            narrows = name in ("_to_copy", "copy") and all(dtype != each["dtype"] for each in Trace.current.tensors)
        else:
            narrows = name in OVERFLOWING or (
                name in ("_to_copy", "copy") and old != dtype and t.kind_of(old) in ("integer", "wide")
            )
        return t.cast(result, dtype, narrows)

    def lower(self, name: str, function: Any, args: Any, kwargs: Any) -> Any:
        operands = tree_map(self.ours, list(args))
        ignored = PLACEMENT if name in ("sum", "prod", "cumsum", "cumprod") else (*PLACEMENT, "dtype")
        options = {key: tree_map(self.ours, given) for key, given in kwargs.items() if key not in ignored}
        likes = self.expected(function, args, kwargs)
        if name in ELEMENTWISE:
            present = [x for x in operands if x is not None and not isinstance(x, str)]

            def element(*values: Any) -> Any:
                own = iter(values)
                return ELEMENTWISE[name](
                    *(x if x is None or isinstance(x, str) else next(own) for x in operands), **options
                )

            results: Any = t.elementwise(element, *present)
        else:
            results = LOWERINGS[name](*operands, **options)
        source = operands[1 if name == "copy" else 0] if operands else None
        if isinstance(results, t.Tensor):
            return self.typed(name, results, likes, source)
        return [self.typed(name, result, like, source) for result, like in zip(results, likes, strict=True)]

    def view_cell(self, name: str, result: t.Tensor, args: Any, part: int | None) -> Cell:
        parent, rest = args[0].cell, tree_map(self.ours, list(args[1:]))
        cell = Cell(result, parent)
        cell.is_contiguous = parent.is_contiguous and name in ("view", "unsqueeze", "squeeze", "alias", "detach")
        # Here every tensor looks contiguous, so `reshape` gives a view even where it would copy.
        if name == "view" and not parent.is_contiguous:
            return cell
        cell.replay = lambda base: LOWERINGS[name](base, *rest) if part is None else LOWERINGS[name](base, *rest)[part]
        if name in WRITES_THROUGH:
            cell.write_back = lambda base, new: WRITES_THROUGH[name](base, new, *rest)
        return cell

    def run(self, name: str, function: Any, args: Any, kwargs: Any, is_view: bool = False) -> Any:
        results = self.lower(name.removesuffix("_"), function, args, kwargs)
        if name.endswith("_"):
            args[0].cell.write(results)
            return args[0]
        is_view &= isinstance(args[0], Traced) if args else False
        if isinstance(results, t.Tensor):
            return self.wrap(self.view_cell(name, results, args, None) if is_view else Cell(results))
        cells = [self.view_cell(name, result, args, i) if is_view else Cell(result) for i, result in enumerate(results)]
        return [self.wrap(cell) for cell in cells] if is_view else tuple(map(self.wrap, cells))

    @contextlib.contextmanager
    def tracing(self) -> Iterator[None]:
        with torch.no_grad(), enable_python_dispatcher(), Functions(self), Operators(self):
            yield
        self.sizes.add_guards()

    def adapt(self, names: dict[str, Any]) -> None:
        """Changes the modules that the function's file has imported."""
        if "math" in names:
            names["math"] = self.sizes.math_module()

    def result(self, returned: Any) -> t.Tensor | None:
        return self.ours(returned) if isinstance(returned, torch.Tensor) else None


class Operators(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self, front: Front) -> None:
        super().__init__()
        self.front = front

    def __torch_dispatch__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, kwargs = function.overloadpacket.__name__, kwargs or {}
        plain = name.removesuffix("_")
        if plain in OBSTACLES:
            raise Untraceable(OBSTACLES[plain])
        if plain == "index" and any(each is not None and each.dtype == torch.bool for each in args[1]):
            raise Untraceable(OBSTACLES["nonzero"])
        if (plain in ELEMENTWISE or plain in LOWERINGS) and "out" not in kwargs and not (plain == "round" and kwargs):
            return self.front.run(name, function, args, kwargs, function.is_view)
        with self:
            for decompose in (DECOMPOSITIONS.get(function), function.decompose):
                result = decompose(*args, **kwargs) if decompose else NotImplemented
                if result is not NotImplemented:
                    return result
            if name != plain and hasattr(torch.ops.aten, plain):
                return args[0].copy_(getattr(torch.ops.aten, plain)(*args, **kwargs))
        raise Untraceable(f"the generator has no {name}")


class Functions(TorchFunctionMode):  # type: ignore[misc]
    """Takes the calls that would lose a symbol, or mistake a view for a copy, before they are dispatched."""

    def __init__(self, front: Front) -> None:
        super().__init__()
        self.front = front

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, kwargs = getattr(function, "__name__", ""), kwargs or {}
        if name in ("layer_norm", "rms_norm", "group_norm") and inspect.isfunction(function):
            call = inspect.signature(function).bind(*args, **kwargs)
            call.apply_defaults()
            given = [list(each) if isinstance(each, torch.Size) else each for each in call.args]
            with torch.utils._python_dispatch._disable_current_modes():
                return self.front.run(name, lambda x, *_: x, given, {})
        if (
            name == "interpolate"
            and kwargs.get("mode", "").endswith("linear")
            and not (kwargs["antialias"] or kwargs["recompute_scale_factor"])
        ):
            dims = args[0].dim() - 2
            size, scale = (
                [given] * dims if isinstance(given, (int, float, *SYMBOLIC)) else given
                for given in (kwargs["size"], kwargs["scale_factor"])
            )
            upsample = getattr(torch.ops.aten, f"upsample_{kwargs['mode']}{dims}d").vec
            return self.front.run(
                "interpolate",
                upsample,
                (args[0], size and list(size), bool(kwargs["align_corners"]), scale and list(scale)),
                {},
            )
        if name == "chunk":
            return self.front.run(
                name, function, (*args, *(kwargs[key] for key in ("chunks", "dim") if key in kwargs)), {}, True
            )
        if name in ("tensor", "as_tensor") and isinstance(args[0], SYMBOLIC):
            return torch.full((), args[0], dtype=kwargs.get("dtype"))
        if name == "contiguous" and isinstance(args[0], Traced) and not args[0].cell.is_contiguous:
            return self.front.wrap(Cell(args[0].cell.read(), args[0].cell))
        if name in ("numpy", "tolist") and isinstance(args[0], Traced):
            raise Untraceable("Python reads the data")
        return function(*args, **kwargs)
