"""Loading a task's golden.py and calling its functions, for the worker and the tracer alike."""

from __future__ import annotations

import inspect
import itertools
import json
import sys
import traceback
import types
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class Golden:
    def __init__(self, task: Json) -> None:
        self.task = task
        path = Path(task["golden"])
        sys.path.append(str(path.parent))
        module = sys.modules["golden"] = types.ModuleType("golden")
        module.__file__ = str(path)
        exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), vars(module))
        self.names = vars(module)
        self.name = next((name for name in task["functions"] if name in self.names), None)
        if self.name is None:
            raise LookupError(f"it defines no function {task['functions'][0]}(), which proto.yaml names")

    def function(self, suffix: str = "") -> Any:
        return self.names.get(f"{self.name}{suffix}", self.names[str(self.name)])

    def call(self, function: Any, tensors: list[Any], attributes: Json) -> Any:
        """Tensors go to the tensor parameters in their order, and attributes by name."""
        if not self.task["inputs"] and not self.task["parameters"]:
            return function(*tensors, **attributes)
        remaining = list(tensors)
        arguments = {}
        for name, parameter in inspect.signature(function).parameters.items():
            annotation = "" if parameter.annotation is parameter.empty else str(parameter.annotation)
            if "Tensor" in annotation or (not annotation and name in self.task["inputs"]):
                value = remaining.pop(0) if remaining else None
                wants_list = "list[" in annotation.lower() and not isinstance(value, (list, type(None)))
                arguments[name] = (
                    [value] if wants_list and "|" not in annotation and "Union" not in annotation else value
                )
            elif name in attributes:
                arguments[name] = attributes[name]
        return function(**arguments)


def attributes_of(case: Json, kind: str = "attributes") -> Json:
    return {name: json.loads(text) for name, text in case[kind].items()}


def grouped(case: Json, tensors: list[Any]) -> list[Any]:
    """One entry for each argument: a tensor, None or a list."""
    result: list[Any] = []
    for number, pairs in itertools.groupby(enumerate(tensors), lambda pair: case["inputs"][pair[0]]["list"]):
        members = [tensor for _, tensor in pairs]
        result += members if number < 0 else [members]
    return result


def flat(values: Any) -> list[Any]:
    return [leaf for value in values for leaf in flat(value)] if isinstance(values, (list, tuple)) else [values]


def place_of(error: BaseException, task: Json) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == task["golden"]]
    return f"line {lines[-1]}: " if lines else ""


def describe(error: BaseException, task: Json) -> str:
    return f"{place_of(error, task)}{type(error).__name__}: {error}"
