// One row for each element function: its code, the types that each chip allows, and its cost.
#pragma once

#include <array>
#include <span>

#include "npu/abi/operands.h"
#include "npu/abi/type_sets.h"
#include "npu/chips/cost_class.h"

namespace asctune::npu {

struct LegalTypes {
    TypeSet on_2201 = 0;
    TypeSet on_3510 = 0;

    [[nodiscard]] TypeSet on(Arch arch) const { return arch == Arch::dav2201 ? on_2201 : on_3510; }
};

/// Computes `vectors` times 256 bytes. A source's step is 256, or 0 for one that stays the same.
using LaneKernel = void (*)(std::byte* dst, const std::byte* a, const std::byte* b, size_t a_step, size_t b_step,
                            size_t vectors);

struct Row {
    enum class Inputs : uint8_t { one, two, two_and_dst };

    Op op = Op::copy;
    const char* name = "";  ///< In Ascend C.
    Inputs inputs = Inputs::one;
    LegalTypes legal;
    CostClass cost = CostClass::move;
    uint8_t steps = 1;  ///< Machine instructions, for a function that the vendor builds from many.
    struct OfType {
        std::array<LaneKernel, 2> kernels{};  ///< The second flushes subnormals, if the instruction ever does.
        StepCost cost;
        uint8_t register_size = 0;  ///< The bytes of an element, or 0 if registers do not take this type.
    };
    std::array<OfType, kDTypeCount> by_type{};

    [[nodiscard]] const OfType& of(DType type) const { return by_type[static_cast<size_t>(type)]; }
    [[nodiscard]] LaneKernel kernel(DType type, bool flush) const { return of(type).kernels[flush ? 1 : 0]; }
    [[nodiscard]] constexpr CostClass cost_for(DType type) const {
        const bool slower = cost == CostClass::add || cost == CostClass::mul || cost == CostClass::fma ||
                            op == Op::abs || op == Op::neg;
        return slower && has(kIntegers, type) ? CostClass::integer : cost;
    }
    /// 64-bit and complex elements are built from 32-bit instructions.
    [[nodiscard]] constexpr uint8_t steps_for(DType type) const {
        return has(kLongs | kComplex, type) && op != Op::copy ? 3 : steps;
    }
};

extern const std::array<Row, kOpCount> kInstructionTable;

inline const Row& row_of(Op op) { return kInstructionTable[static_cast<size_t>(op)]; }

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
