from typing import Any


def golden(x: Any, unused: Any, *, order: float) -> Any:
    return x.imag if order == float("inf") else x.real, x
