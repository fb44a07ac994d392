// Turns an element function on host vectors into the kernels of a table row.
#pragma once

#include <complex>
#include <utility>

#include "npu/isa/instruction_table.h"
#include "npu/numerics/lanes.h"

namespace asctune::npu {

template <class Function, class V>
constexpr Row::Inputs inputs_of() {
    if constexpr (std::is_invocable_v<Function, V>) return Row::Inputs::one;
    return std::is_invocable_v<Function, V, V> ? Row::Inputs::two : Row::Inputs::two_and_dst;
}

/// With `on_sign`, halves keep their other bits. With `flushes_result`, the function is told the least normal number.
enum class Trait : uint8_t { none, bitwise, on_sign, on_parts, flushes_result, flushes_subnormals };

template <class Format, class Function, Row::Inputs kInputs, Trait kTrait>
void run_lanes(std::byte* dst, const std::byte* a, const std::byte* b, size_t a_step, size_t b_step, size_t vectors) {
    const auto flushed = [](Format::Values x) {
        if constexpr (kTrait == Trait::flushes_subnormals) return flush_below(x, Format::kLeastNormal);
        return x;
    };
    const auto source = [&](const std::byte* at) { return flushed(Format::load(at)); };
    const auto result = [&](auto... sources) {
        if constexpr (kTrait == Trait::flushes_result) {
            return Function{}.template operator()<Format::kLeastNormal>(sources...);
        } else {
            return flushed(Function{}(sources...));
        }
    };
    for (; vectors > 0; --vectors, dst += kVectorBytes, a += a_step, b += b_step) {
        for (size_t at = 0; at < kVectorBytes; at += Format::kBytes) {
            const auto x = source(a + at);
            if constexpr (kInputs == Row::Inputs::one) {
                Format::store(dst + at, result(x));
            } else if constexpr (kInputs == Row::Inputs::two) {
                Format::store(dst + at, result(x, source(b + at)));
            } else {
                Format::store(dst + at, Function{}(x, Format::load(b + at), Format::load(dst + at)));
            }
        }
    }
}

/// Products and quotients of complex numbers are rare, so they go one at a time.
template <class Part>
struct ComplexFormat {
    static constexpr size_t kBytes = 2 * sizeof(Part);
    using Values = std::complex<float>;

    static Values load(const std::byte* at) { return Values(load_as<Part>(at), load_as<Part>(at + sizeof(Part))); }
    static void store(std::byte* at, Values value) {
        store_as(at, std::array{static_cast<Part>(value.real()), static_cast<Part>(value.imag())});
    }
};

template <DType kType, Trait kTrait>
constexpr auto format_for() {
    // clang-format off
    if constexpr (kTrait == Trait::bitwise) return PlainFormat<uint64_t>{};
    else if constexpr (kTrait == Trait::on_sign && kType == DType::f16) return PlainFormat<_Float16>{};
    else if constexpr (kTrait == Trait::on_parts && has(kComplex, kType)) return format_of<kType == DType::c32 ? DType::f16 : DType::f32>();
    else if constexpr (kType == DType::c32) return ComplexFormat<_Float16>{};
    else if constexpr (kType == DType::c64) return ComplexFormat<float>{};
    else return format_of<kType>();
    // clang-format on
}

template <DType kType, Op kOp, Trait kTrait, class Function>
constexpr void add_kernels(Row& row) {
    constexpr ElementFunction kFacts = element_function(kOp);
    if constexpr (has(kFacts.legal.on_2201 | kFacts.legal.on_3510, kType)) {
        using Format = decltype(format_for<kType, kTrait>());
        constexpr Row::Inputs kInputs = inputs_of<Function, typename Format::Values>();
        constexpr bool kFlush = kTrait >= Trait::flushes_result && has(kHalfAndFloat, kType);
        static_assert(kInputs == kFacts.inputs, "the function must take the inputs that its row lists");
        row.by_type[static_cast<size_t>(kType)] = {
            {run_lanes<Format, Function, kInputs, Trait::none>, run_lanes < Format, Function, kInputs,
             kFlush ? kTrait : Trait::none > },
            {row.cost_for(kType), size_of(kType) == 2, row.steps_for(kType)},
            static_cast<uint8_t>(has(row.legal.on_3510, kType) ? size_of(kType) : 0)};
    }
}

template <Op kOp, Trait kTrait = Trait::none, class Function>
constexpr Row make_row(Function /*function*/) {
    static_assert(element_function(kOp).op == kOp, "rows are indexed by Op");
    Row row{element_function(kOp)};
    [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
        (add_kernels<static_cast<DType>(kIndex), kOp, kTrait, Function>(row), ...);
    }(std::make_index_sequence<kDTypeCount>{});
    return row;
}

}  // namespace asctune::npu
