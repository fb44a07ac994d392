from typing import Any


def golden(x: list[Any], weights: Any) -> Any:
    return sum(int(weight) * term for weight, term in zip(weights, x, strict=True))
