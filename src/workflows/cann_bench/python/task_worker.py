"""Runs a task's golden.py with PyTorch. Each line on the pipe `requests` announces a request.json."""

from __future__ import annotations

import importlib
import json
import math
import signal
import sys
import zlib
from pathlib import Path
from typing import Any

from task_module import Golden, Json, attributes_of, describe, flat, grouped

torch: Any = importlib.import_module("torch")


def dtype_name(tensor: Any) -> str:
    return str(tensor.dtype).removeprefix("torch.")


def load(path: Path, spec: Json) -> Any:
    dtype, count = getattr(torch, spec["dtype"]), math.prod(spec["shape"])
    values = torch.from_file(str(path), size=count, dtype=dtype) if count else torch.empty(0, dtype=dtype)
    return values.reshape(spec["shape"])


def save(tensor: Any, path: Path) -> Json:
    path.unlink(missing_ok=True)
    tensor.detach().contiguous().reshape(-1).view(torch.uint8).numpy().tofile(path)
    return {"file": path.name, "dtype": dtype_name(tensor), "shape": list(tensor.shape)}


def tensors_in(result: Any) -> list[Any]:
    return [value for value in flat(result) if isinstance(value, torch.Tensor)]


class Request:
    def __init__(self, golden: Golden, request: Json) -> None:
        self.task = golden
        self.request = request
        self.case = request["case"]
        self.attributes = attributes_of(self.case)
        self.paths = [Path(request["inputs"]) / f"in{index}.bin" for index in range(len(self.case["inputs"]))]

    def inputs(self, convert: Any = lambda tensor: tensor) -> list[Any]:
        specs = self.case["inputs"]
        tensors = [convert(load(path, specs[i])) if specs[i]["present"] else None for i, path in enumerate(self.paths)]
        return grouped(self.case, tensors)

    def named_inputs(self) -> Json:
        tensors = iter(self.inputs())
        return {name: next(tensors, None) for name in self.task.task["inputs"]}

    def run(self, suffix: str, convert: Any = lambda tensor: tensor) -> Any:
        return self.task.call(self.task.function(suffix), self.inputs(convert), self.attributes)

    def normalised(self, result: Any) -> Any:
        if "get_output" not in self.task.names:
            return result
        values = iter(result if isinstance(result, (list, tuple)) else [result])
        named = {output["name"]: next(values, None) for output in self.task.task["outputs"]}
        return self.task.names["get_output"](**{**self.attributes, **named})

    def save_all(self, tensors: list[Any]) -> list[Json]:
        return [save(tensor, Path(self.request["folder"]) / f"result{i}.bin") for i, tensor in enumerate(tensors)]

    def adjust(self) -> Json:
        if "get_input" not in self.task.names:
            return {}
        torch.manual_seed(zlib.crc32(f"{self.request['seed']} {self.case['id']}".encode()))
        result = flat(self.task.names["get_input"](**{**self.attributes, **self.named_inputs()}))
        for index, spec in enumerate(self.case["inputs"]):
            tensor = result[index] if index < len(result) else None
            if tensor is None or not spec["present"]:
                continue
            if list(tensor.shape) != spec["shape"]:
                raise ValueError(
                    f"get_input gives input {index} the shape {list(tensor.shape)}; state that in the case"
                )
            save(tensor.to(getattr(torch, spec["dtype"])), self.paths[index])
        return {}

    def native_result(self) -> Any:
        """The result in the inputs' own types, of which only the types count. Shapes alone mostly tell."""
        for convert in (lambda tensor: tensor.to("meta"), lambda tensor: tensor):
            try:
                return self.run("", convert)
            except Exception:
                continue
        return None

    def golden(self) -> Json:
        # The benchmark keeps the inputs' own types for a task that has `get_input`.
        widen = "get_input" not in self.task.names
        result = self.run("_oracle", lambda tensor: tensor.double() if widen and tensor.is_floating_point() else tensor)
        native = self.native_result() if widen else result
        types = [dtype_name(tensor) for tensor in tensors_in(result if native is None else native)]
        if stated := self.request["output_dtypes"]:
            types = [stated[min(index, len(stated) - 1)] for index in range(len(types))]
        elif native is None:
            types = [self.case["inputs"][0]["dtype"] if name == "float64" else name for name in types]
        raw = [{"dtype": types[i], "shape": list(tensor.shape)} for i, tensor in enumerate(tensors_in(result))]
        has_hook = "get_output" in self.task.names
        if has_hook:
            types = [dtype_name(t) for t in tensors_in(self.normalised(self.shaped_like(result, types)))]
        values = flat(self.normalised(result))
        declared = self.task.task["outputs"]
        places = [place for place, value in enumerate(values) if isinstance(value, torch.Tensor)]
        if not places:
            raise TypeError("the function returned no tensor")
        return {
            "outputs": self.save_all([values[place].to(getattr(torch, types[i])) for i, place in enumerate(places)]),
            "ignored": [
                i for i, place in enumerate(places) if place < len(declared) and not declared[place]["compared"]
            ],
            "raw": raw,
            "has_review": has_hook or any(output["index_gather"] for output in declared),
        }

    @staticmethod
    def shaped_like(result: Any, types: list[str]) -> list[Any]:
        return [tensor.to(getattr(torch, types[i])) for i, tensor in enumerate(tensors_in(result))]

    def peer(self) -> Json:
        try:
            result = self.normalised(self.run("_bench"))
        except Exception:
            return {"outputs": []}  # The CPU lacks this type, and then no error is excused.
        return {"outputs": self.save_all(self.shaped_like(result, [spec["dtype"] for spec in self.request["like"]]))}

    def review(self) -> Json:
        files, specs = [Path(file) for file in self.request.get("files", [])], self.request["like"]
        sizes = [math.prod(spec["shape"]) * getattr(torch, spec["dtype"]).itemsize for spec in specs]
        if [file.stat().st_size for file in files] != sizes:
            return {"complaint": f"the outputs should have {sizes} bytes"}
        outputs = [load(file, specs[index]) for index, file in enumerate(files)]
        declared = self.task.task["outputs"][: len(outputs)]
        named = {output["name"]: outputs[index] for index, output in enumerate(declared)}
        wrong = [o["name"] for o in declared if o["index_gather"] and not self.points_right(o, named)]
        reply: Json = {"complaint": f"the indices in {wrong[0]} do not point at the right values" if wrong else ""}
        if "get_output" in self.task.names:
            reply["outputs"] = self.save_all(tensors_in(self.normalised(outputs)))
        return reply

    def points_right(self, output: Json, outputs: Json) -> bool:
        """Any of several equal values may be chosen, so indices are judged by what they point at."""
        rule, indices = output["index_gather"], outputs[output["name"]].long()
        source = self.named_inputs()[rule["input"]]
        axis = {**attributes_of(self.case, "defaults"), **self.attributes}[rule.get("dim_attr", "dim")]
        if "value_reduce" in rule:
            expected = getattr(torch, rule["value_reduce"])(source, dim=axis, keepdim=True)
        else:
            expected = outputs[rule["value_output"]]
        if bool(((indices < 0) | (indices >= source.shape[axis])).any()):
            return False
        found = source.gather(axis, indices.reshape(expected.shape)).to(expected.dtype)
        return bool(((found == expected) | (found.isnan() & expected.isnan())).all())


def main() -> None:
    # OpenMP removes its file in shared memory only on a normal exit.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    torch.set_grad_enabled(False)
    golden = None
    with open("requests", "rb", buffering=0) as requests, open("replies", "wb", buffering=0) as replies:
        while requests.read(1):
            request = json.loads(Path("request.json").read_bytes())
            try:
                golden = golden or Golden(request["task"])
                reply = getattr(Request(golden, request), request["do"])()
            except Exception as error:
                reply = {"error": describe(error, request["task"])}
            Path("reply.json").write_text(json.dumps(reply))
            replies.write(b"\n")


if __name__ == "__main__":
    main()
