// From asctune's shelf (Apache-2.0): what host code tests before it launches a tuned kernel in place of the original.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>

namespace asctune_shelf {

template <typename T, typename... Types>
constexpr bool kIsOneOf = (std::is_same<T, Types>::value || ...);

// Device memory that a launch touches. An optional buffer that is left out has no address and no bytes.
struct Region {
    template <typename Count>
    Region(const void* address, Count bytes)
        : begin(reinterpret_cast<uintptr_t>(address)), end(begin + static_cast<int64_t>(bytes)) {}

    uintptr_t begin;
    uintptr_t end;
};
using Regions = std::initializer_list<Region>;

// Whether every region is there, and no output shares a byte with another region. With `inPlace`, two regions may also
// start at the same address.
inline bool Apart(Regions outputs, Regions inputs, bool inPlace = false) {
    for (const Regions& regions : {outputs, inputs}) {
        for (const Region& region : regions) {
            if (region.begin == 0 ? region.end != 0 : region.end <= region.begin) return false;
            for (const Region& output : outputs) {
                const bool overlaps = region.begin < output.end && output.begin < region.end;
                if (&output != &region && overlaps && !(inPlace && output.begin == region.begin)) return false;
            }
        }
    }
    return true;
}

}  // namespace asctune_shelf
