// The pairs of types that each chip converts between, and in which rounding modes.
#pragma once

#include <span>
#include <string_view>

#include "npu/abi/type_sets.h"

namespace asctune::npu {

struct CastRow {
    DType from;
    TypeSet to;
    /// Letters of the modes: None, Rint, Floor, Ceil, round Away, towards Zero, Odd, Hybrid. Empty: not on that chip.
    std::string_view on_2201;
    std::string_view on_3510;
};
inline constexpr std::string_view kRoundingLetters = "NRFCAZOH";

std::span<const CastRow> cast_table();
/// Empty if the chip cannot convert between the two.
std::string_view cast_modes(Arch arch, DType from, DType to);

}  // namespace asctune::npu
