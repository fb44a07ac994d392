"""Traces a golden function on each case of request.json and on calls like them, into the graphs of reply.json."""

from __future__ import annotations

import copy
import importlib
import inspect
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tensors as t
from task_module import Golden, attributes_of, flat, grouped, place_of
from values import Json, Trace, Untraceable

HIGHEST_RANK = 5
# Further calls are traced until their graphs have this many values in all.
VARIANT_BUDGET = 30_000


class Tracer:
    def __init__(self, request: Json) -> None:
        self.task = request["task"]
        self.front = importlib.import_module(request["front"] + "_front")
        self.golden = Golden(self.task)
        self.modules = dict(self.golden.names)
        self.types = {parameter["name"]: parameter["type"] for parameter in self.task["parameters"]}

    def inputs(self, case: Json, fixes_sizes: bool) -> list[Any]:
        parameters = inspect.signature(self.golden.function()).parameters.values()
        own = self.task["inputs"]
        if own is None:
            own = [each.name for each in parameters if each.kind == each.POSITIONAL_OR_KEYWORD]
        names = itertools.chain(own, (f"x{number}" for number in itertools.count(len(own))))

        def tensor(name: str, spec: Json) -> Any:
            shape = [Trace.current.symbol(f"{name}.shape[{i}]", size, True) for i, size in enumerate(spec["shape"])]
            return (
                t.in_memory(name, "input", [size.fixed() for size in shape] if fixes_sizes else shape, spec["dtype"])
                if spec["present"]
                else None
            )

        return [
            [tensor(f"{name}[{i}]", spec) for i, spec in enumerate(given)]
            if isinstance(given, list)
            else tensor(name, given)
            for name, given in zip(names, grouped(case, case["inputs"]), strict=False)
        ]

    def attribute(self, name: str, given: Any, symbolic: tuple[type, ...]) -> Any:
        """Numbers stay variables. The graph holds only for the texts, flags and lengths that it was traced with."""
        if isinstance(given, list):
            return [self.attribute(f"{name}[{i}]", item, symbolic) for i, item in enumerate(given)]
        if type(given) not in (int, float):
            return given
        is_real = self.types.get(name.partition("[")[0]) == "float"
        symbol = Trace.current.symbol(name, float(given) if is_real else given)
        return symbol if type(symbol.example) in symbolic else symbol.fixed()

    def attempt(self, case: Json, symbolic: tuple[type, ...], fixes_sizes: bool, is_loose: bool) -> Json:
        trace, front = Trace(is_loose), self.front.Front()
        self.golden.names.update(self.modules)
        front.adapt(self.golden.names)
        # Where the schema has no default, the function's own holds.
        attributes = {name: each for name, each in attributes_of(case, "defaults").items() if each is not None}
        attributes |= attributes_of(case)
        given = {name: front.given(self.attribute(name, each, symbolic)) for name, each in attributes.items()}
        tensors = [front.given(each) for each in self.inputs(case, fixes_sizes)]
        with front.tracing():
            returned = self.golden.call(self.golden.function(), tensors, given)
            results = [result for result in map(front.result, flat(returned)) if result is not None]
        names = [output["name"] for output in self.task["outputs"]]
        for i, result in enumerate(results):
            is_list = len(results) > len(names) == 1
            name = f"{names[0]}[{i}]" if is_list else names[i] if i < len(names) else f"y{i}"
            t.stored(
                name + " out" * any(name == each["name"] for each in trace.tensors), "output", result, result.dtype
            )
        return {"graph": trace.json(), "example": trace.example, "broadcasts": trace.has_broadcast_an_input}

    def trace(self, case: Json, is_loose: bool = False) -> Json:
        """Where PyTorch cannot follow a symbol, the graph is tied to ever more of the case's numbers."""
        problem = ""
        for symbolic, fixes_sizes in (((int, float), False), ((float,), False), ((), False), ((), True)):
            try:
                return {**self.attempt(case, symbolic, fixes_sizes, is_loose), "case": case}
            except Exception as error:
                cause = str(error) if isinstance(error, Untraceable) else f"{type(error).__name__}: {error}"
                problem = place_of(error, self.task) + cause.partition("\n")[0]
        return {"obstacle": problem, "case": case}


def with_rank(case: Json, rank: int) -> Json:
    """The inputs with most dimensions gain or lose leading ones."""
    other = copy.deepcopy(case)
    highest = max(len(spec["shape"]) for spec in case["inputs"])
    for spec in other["inputs"]:
        shape = spec["shape"]
        if len(shape) == highest or len(shape) > rank:
            spec["shape"] = [2] * (rank - len(shape)) + shape[-rank:]
    return other


def with_other_axes(traced: Json) -> Iterator[Json]:
    """An integer that the graph is tied to, and that could be a dimension, takes each value that one can have."""
    case, graph = traced["case"], traced["graph"]
    rank = max(len(spec["shape"]) for spec in case["inputs"])
    for guard in (graph["nodes"][number] for number in graph["guards"]):
        sides = [graph["nodes"][side] for side in guard[1:]] if guard[0] == "eq" else []
        if [side[:2] for side in sides] != [["symbol", "integer"], ["number", "integer"]] or "[" in sides[0][2]:
            continue
        for dim in range(-rank, rank) if -rank <= float(sides[1][2]) < rank else ():
            yield {**case, "attributes": {**case["attributes"], sides[0][2]: str(dim)}}


def with_types_of(case: Json, other: Json) -> Json:
    pairs = zip(case["inputs"], itertools.chain(other["inputs"], itertools.repeat(other["inputs"][-1])), strict=False)
    return {
        **case,
        "inputs": [{**own, "dtype": theirs["dtype"] if theirs["present"] else own["dtype"]} for own, theirs in pairs],
    }


def kind_of_call(case: Json) -> str:
    """Calls that differ only in their sizes and reals mostly have one graph."""
    attributes = {name: text for name, text in case["attributes"].items() if not isinstance(json.loads(text), float)}
    return repr(([(spec["dtype"], len(spec["shape"])) for spec in case["inputs"]], attributes))


def variants(tracer: Tracer, traces: list[Json]) -> list[Json]:
    """Calls that no case lists, but that the function takes: other mixes of its types, ranks and dimensions."""
    found = list({json.dumps(each["graph"]): each for each in traces if "graph" in each}.values())
    known, seen = len(found), {kind_of_call(each["case"]) for each in traces}
    cases = [each["case"] for each in found]
    budget = VARIANT_BUDGET

    def add(case: Json, is_loose: bool = False) -> None:
        nonlocal budget
        if budget > 0 and (is_loose or kind_of_call(case) not in seen):
            seen.add(kind_of_call(case))
            traced = tracer.trace(case, is_loose)
            budget -= len(traced["graph"]["nodes"]) + 50 if "graph" in traced else 500
            found.extend([{**traced, "is_loose": is_loose}] if "graph" in traced else [])

    for case, other in itertools.product(cases, cases):
        add(with_types_of(case, other))
    for each, rank in itertools.product(list(found), range(1, HIGHEST_RANK + 1)):
        add(with_rank(each["case"], rank))
    for case in [case for each in found for case in with_other_axes(each)]:
        add(case)
    if any(each["broadcasts"] for each in found):
        budget = VARIANT_BUDGET
        for case in {kind_of_call(each["case"]): each["case"] for each in found}.values():
            add(case, True)
    return found[known:]


def main() -> None:
    request = json.loads(Path("request.json").read_bytes())
    try:
        tracer = Tracer(request)
    except Exception as error:
        problem = place_of(error, request["task"]) + f"{type(error).__name__}: {error}"
        traces, more = [{"obstacle": problem, "case": case} for case in request["cases"]], []
    else:
        traces = [tracer.trace(case) for case in request["cases"]]
        more = variants(tracer, traces) if request["variants"] else []
    Path("reply.json").write_text(json.dumps(traces + more))


if __name__ == "__main__":
    main()
