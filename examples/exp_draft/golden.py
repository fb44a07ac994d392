import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def golden(x: Array, base: float, scale: float, shift: float) -> Array:
    y: Array = np.exp((scale * x + shift) * (np.log(base) if base > 0 else 1.0))
    return y
