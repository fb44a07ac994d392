import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def golden(x: Array, base: float, scale: float, shift: float) -> Array:
    # In place, as CANN-Bench's largest inputs take half a gigabyte each.
    x *= scale
    x += shift
    x *= np.log(base) if base > 0 else 1.0
    np.exp(x, out=x)
    return x
