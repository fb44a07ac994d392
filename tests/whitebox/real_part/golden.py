def golden(x, unused, *, order):
    return x.imag if order == float("inf") else x.real, x
