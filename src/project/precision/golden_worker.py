"""Runs a project's golden function on one case after another, as a PythonWorker. An exception ends it."""

from __future__ import annotations

import inspect
import itertools
import json
import os
import random
import runpy
import sys
from pathlib import Path
from typing import Any

import numpy as np

PARTS = {"complex32": "float16", "complex64": "float32"}


def load(spec: dict[str, Any], float_type: str) -> Any:
    if spec["path"] is None:
        return None
    if spec["dtype"] in PARTS:
        parts = np.fromfile(spec["path"], PARTS[spec["dtype"]]).astype(float_type)
        return parts.view(f"c{2 * parts.itemsize}").reshape(spec["shape"])
    if spec["dtype"] == "bfloat16":
        values = (np.fromfile(spec["path"], np.uint16).astype(np.uint32) << 16).view(np.float32)
    else:
        values = np.fromfile(spec["path"], spec["dtype"])
    wide = {"f": float_type, "b": "bool"}.get(values.dtype.kind, "int64")
    return values.astype(wide, copy=False).reshape(spec["shape"])


def arguments(request: dict[str, Any]) -> list[Any]:
    result: list[Any] = []
    for tensor_list, specs in itertools.groupby(request["inputs"], lambda spec: spec["list"]):
        tensors = [load(spec, request["float_type"]) for spec in specs]
        result += tensors if tensor_list < 0 else [tensors]
    return result


def save(output: Any, path: Path, dtype: str, stated: bool) -> dict[str, Any]:
    """asctune rounds 16-bit floats itself. Integers from a float operator, such as indices, keep their type."""
    values = np.asarray(output)
    if values.dtype.kind == "c" or (stated and dtype in PARTS):
        values = np.stack([values.real, values.imag], axis=-1)
    dtype = PARTS.get(dtype, dtype)
    if values.dtype.kind not in "fiub":
        sys.exit(f"golden() must return arrays of numbers, but it returned {type(output).__name__}")
    if not stated and (values.dtype.kind == "b" or (values.dtype.kind != "f" and "float" in dtype)):
        dtype = values.dtype.name
    stored = "float32" if dtype.endswith("float16") else dtype
    values.astype(stored, copy=False).tofile(path)
    return {"path": str(path), "shape": values.shape, "stored": stored, "dtype": dtype}


def attributes_of(request: dict[str, Any]) -> dict[str, Any]:
    return {name: json.loads(text) for name, text in request["attributes"].items()}


def shape_inputs(request: dict[str, Any], get_input: Any) -> list[dict[str, Any]]:
    """The function need not take the attributes, and may change the arrays in place."""
    parameters = inspect.signature(get_input).parameters
    takes_all = any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters.values())
    attributes = {name: value for name, value in attributes_of(request).items() if takes_all or name in parameters}
    random.seed(request["seed"])
    np.random.seed(request["seed"])  # noqa: NPY002 - users' functions draw from this generator.
    given = arguments(request)
    result = get_input(*given, **attributes)
    if result is None:
        result = given
    elif not isinstance(result, (tuple, list)) or (len(given) == 1 and isinstance(result, type(given[0]))):
        result = [result]
    if len(result) != len(given):
        sys.exit(f"get_input() must return its {len(given)} inputs, but it returned {len(result)}")
    tensors: list[Any] = []
    for old, new in zip(given, result, strict=True):
        kept = old if new is None else new
        if isinstance(old, list) and len(kept) != len(old):
            sys.exit(f"get_input() must keep the {len(old)} members of a list, but it returned {len(kept)}")
        tensors += list(kept) if isinstance(old, list) else [kept]
    shaped = []
    for index, (spec, tensor) in enumerate(zip(request["inputs"], tensors, strict=True)):
        if spec["path"] is None:
            continue
        if list(np.shape(tensor)) != spec["shape"]:
            sys.exit(f"get_input() gives input {index} the shape {list(np.shape(tensor))}, not {spec['shape']}")
        shaped.append({"index": index, **save(tensor, Path(request["folder"]) / f"{index}.bin", spec["dtype"], True)})
    return shaped


def answer(request: dict[str, Any]) -> list[dict[str, Any]] | None:
    folder = Path(request["folder"])
    names = runpy.run_path(request["golden"])
    if request["do"] == "get_input":
        with np.errstate(all="ignore"):
            return shape_inputs(request, names["get_input"]) if "get_input" in names else None
    # The vendor's test kit names the function in a table.
    golden = names.get(next(iter(names.get("__golden__", {}).get("kernel", {}).values()), "golden"))
    if golden is None:
        sys.exit("it defines no function golden(*inputs, **attrs)")
    types = request["output_dtypes"]
    with np.errstate(all="ignore"):
        result = golden(*arguments(request), **attributes_of(request))
        return [
            save(output, folder / f"wide{index}.bin", types[min(index, len(types) - 1)], request["stated"])
            for index, output in enumerate(result if isinstance(result, (tuple, list)) else [result])
        ]


def comes_from(module: Any, prefix: str) -> bool:
    spec = getattr(module, "__dict__", {}).get("__spec__")
    places = [spec.origin, *(spec.submodule_search_locations or [])] if spec else []
    return any(str(place).startswith(prefix) for place in places)


def answer_afresh(request: dict[str, Any], scratch: Path) -> list[dict[str, Any]] | None:
    """Each case has its own copy of the project under `scratch`, so only the libraries stay loaded."""
    path, loaded = list(sys.path), set(sys.modules)
    os.chdir(Path(request["golden"]).parent)
    sys.path.insert(0, os.getcwd())
    outputs = answer(request)
    for name in [name for name in set(sys.modules) - loaded if comes_from(sys.modules[name], f"{scratch}/asctune-")]:
        del sys.modules[name]
    sys.path[:] = path
    sys.path_importer_cache.clear()
    return outputs


def main() -> None:
    home = Path.cwd()
    with open("requests", "rb", buffering=0) as requests, open("replies", "wb", buffering=0) as replies:
        while requests.read(1):
            outputs = answer_afresh(json.loads((home / "request.json").read_bytes()), home.parent)
            (home / "reply.json").write_text(json.dumps(outputs))
            replies.write(b"\n")


if __name__ == "__main__":
    main()
