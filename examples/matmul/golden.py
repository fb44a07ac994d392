import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def golden(a: Array, b: Array) -> Array:
    return a @ b
