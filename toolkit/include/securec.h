// The bounds-checked copies that host code gets along with the tiling headers.
#pragma once

#include <cerrno>
#include <cstring>

#define EOK 0
using errno_t = int;

inline errno_t memmove_s(void* dst, size_t capacity, const void* src, size_t count) {
    if (dst == nullptr || src == nullptr) return EINVAL;
    if (count > capacity) return ERANGE;
    std::memmove(dst, src, count);
    return EOK;
}

inline errno_t memcpy_s(void* dst, size_t capacity, const void* src, size_t count) {
    return memmove_s(dst, capacity, src, count);
}

inline errno_t memset_s(void* dst, size_t capacity, int value, size_t count) {
    if (dst == nullptr) return EINVAL;
    std::memset(dst, value, count < capacity ? count : capacity);
    return count > capacity ? ERANGE : EOK;
}
