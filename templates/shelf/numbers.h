// From asctune's shelf (Apache-2.0): arithmetic on single numbers. Threads may call only their own functions, so this
// file is included once for them and once for all other code, with ASCTUNE_SHELF_FUNCTION as its qualifiers.

// NaN wins.
template <typename T>
ASCTUNE_SHELF_FUNCTION T Lesser(T a, T b) {
    return a < b || a != a ? a : b;
}
template <typename T>
ASCTUNE_SHELF_FUNCTION T Greater(T a, T b) {
    return a > b || a != a ? a : b;
}

template <typename T>
ASCTUNE_SHELF_FUNCTION T FloorDiv(T a, T b) {
    return b == 0 ? 0 : a / b - (a % b != 0 && (a < 0) != (b < 0));
}

template <typename T>
ASCTUNE_SHELF_FUNCTION T Gcd(T a, T b) {
    while (b != 0 && b != -1) {
        const T rest = a % b;
        a = b;
        b = rest;
    }
    return b == -1 ? 1 : a < 0 ? -a : a;
}
