#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace asctune::npu {

template <class T>
constexpr T ceil_div(T value, std::type_identity_t<T> unit) {
    return (value + unit - 1) / unit;
}

template <class T>
constexpr T round_up(T value, std::type_identity_t<T> unit) {
    return ceil_div(value, unit) * unit;
}

/// A word with its lowest `count` bits set; all of them from 64 on.
constexpr uint64_t low_bits(uint64_t count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

template <class T>
T load_as(const void* at) {
    T value;
    std::memcpy(&value, at, sizeof value);
    return value;
}

template <class T>
void store_as(void* at, T value) {
    std::memcpy(at, &value, sizeof value);
}

/// The bit pattern of an element of `size` bytes.
inline uint64_t load_bits(const void* at, uint32_t size) {
    switch (size) {
        case 1: return load_as<uint8_t>(at);
        case 2: return load_as<uint16_t>(at);
        case 4: return load_as<uint32_t>(at);
        default: return load_as<uint64_t>(at);
    }
}

inline void store_bits(void* at, uint32_t size, uint64_t bits) {
    switch (size) {
        case 1: return store_as(at, static_cast<uint8_t>(bits));
        case 2: return store_as(at, static_cast<uint16_t>(bits));
        case 4: return store_as(at, static_cast<uint32_t>(bits));
        default: return store_as(at, bits);
    }
}

/// A word filled with copies of an element of `size` bytes.
constexpr uint64_t repeat_in_word(uint64_t bits, uint32_t size) {
    switch (size) {
        case 1: return (bits & 0xff) * 0x0101010101010101;
        case 2: return (bits & 0xffff) * 0x0001000100010001;
        case 4: return (bits & 0xffffffff) * 0x0000000100000001;
        default: return bits;
    }
}

}  // namespace asctune::npu
