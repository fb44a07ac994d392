"""Traces a task's golden function on each case. It runs on a stand-in for PyTorch, so it needs no data and no torch."""

from __future__ import annotations

import contextlib
import json
import math
import sys
import types
from pathlib import Path
from typing import Any

import graph
import operations
import symbols
from symbols import Number, Unsupported, require
from task_module import Golden, Json, attributes_of, describe, flat, grouped

import templates

TYPES = "float16 bfloat16 float32 float64 int8 uint8 int16 uint16 int32 uint32 int64 uint64 bool".split()  # noqa: SIM905
ALIASES = {**operations.TYPES, "int": "int32", "long": "int64", "short": "int16"}
MODULES = ("torch", "torch.nn", "torch.nn.functional", "torch.special", "torch.linalg")


class Context(contextlib.ContextDecorator, contextlib.nullcontext):  # type: ignore[type-arg]
    """For torch.no_grad() and the like."""


class Function:
    """Any other name, at any depth. Only calling one that the tracer lacks is an obstacle."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return operations.call(self.name, *arguments, **named)

    def __getattr__(self, name: str) -> Function:
        if name.startswith("_"):
            raise AttributeError(name)
        return Function(f"{self.name}.{name}")

    def __or__(self, other: Any) -> Any:
        return self  # In an annotation.


class StandIn(types.ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name in TYPES or name in ALIASES:
            return graph.DType(ALIASES.get(name, name))
        known = {"Tensor": graph.Tensor, "dtype": graph.DType, "no_grad": Context, "inference_mode": Context}
        constants = {"pi": math.pi, "e": math.e, "inf": math.inf, "nan": math.nan}
        module = sys.modules.get(f"{self.__name__}.{name}")
        return module or {**known, **constants}.get(name, Function(name))


def traced_attribute(name: str, kind: str, value: Any) -> Any:
    key = json.dumps(name)
    if isinstance(value, bool):
        return Number(value, f"args.flag({key})")
    if isinstance(value, (int, float)):
        is_whole = isinstance(value, int) and kind not in ("float", "double", "Scalar")
        return Number(value, f"args.integer({key})") if is_whole else Number(float(value), f"args.real({key})")
    text = ",".join(str(item).lower() for item in flat(value)) if not isinstance(value, str) else value
    require(f"args.text({key}) == {json.dumps(text)}")
    return value


def trace(golden: Golden, case: Json) -> Json:
    tensors = []
    for index, spec in enumerate(case["inputs"]):
        if spec["list"] >= 0:
            raise Unsupported("tensor lists")
        dtype = graph.DType(spec["dtype"])
        view = graph.View(index, dtype, f"x{index}")
        tensors.append(graph.input_tensor(view, spec["shape"], dtype) if spec["present"] else None)
    given = {**attributes_of(case, "defaults"), **attributes_of(case)}
    attributes = {}
    for parameter in golden.task["parameters"]:
        if (name := parameter["name"]) in given:
            if parameter["optional"] and given[name] is not None:
                require(f'args.text({json.dumps(name)}) != "none"')
            attributes[name] = traced_attribute(name, parameter["type"], given[name])
    results = flat(golden.call(golden.function(), grouped(case, tensors), attributes))
    if len(results) != 1 or not isinstance(results[0], graph.Tensor):
        raise Unsupported("several outputs" if len(results) > 1 else "a result that no input leads to")
    return templates.read(results[0])


def main() -> None:
    request = json.loads(Path("request.json").read_bytes())
    sys.modules.update({name: StandIn(name) for name in MODULES})
    golden = None
    readings = []
    for case in request["cases"]:
        symbols.conditions.clear()
        try:
            golden = golden or Golden(request["task"])
            golden.names.update({name: symbols.Math() for name, value in golden.names.items() if value is math})
            readings.append({**trace(golden, case), "conditions": list(symbols.conditions)})
        except Exception as error:
            readings.append({"obstacle": describe(error, request["task"]).replace("Unsupported: ", "no template has ")})
    Path("reply.json").write_text(json.dumps(readings))


if __name__ == "__main__":
    main()
