import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def golden(x: Array, gamma: Array, epsilon: float) -> Array:
    y: Array = x / np.sqrt((x * x).mean(axis=-1, keepdims=True) + epsilon) * gamma
    return y
