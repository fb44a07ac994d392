// The random numbers of seeded data.
#pragma once

#include <cstdint>

namespace asctune {

/// From 0 up to 1. SplitMix64 as a function of the index: no element waits for the one before, so a loop vectorises.
inline double unit_at(uint64_t seed, uint64_t index) {
    uint64_t bits = seed + (index + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return static_cast<double>(static_cast<int64_t>((bits ^ (bits >> 31)) >> 11)) * 0x1p-53;
}

}  // namespace asctune
