from typing import Any


def golden(x: Any, shift: Any = None, *, scale: float) -> Any:
    return scale * x if shift is None else scale * x + shift
