import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def golden(x: Array) -> Array:
    y: Array = np.exp(x - x.max(axis=1, keepdims=True))
    y /= y.sum(axis=1, keepdims=True)
    return y
