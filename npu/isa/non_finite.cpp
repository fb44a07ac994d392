#include "npu/isa/non_finite.h"

#include <fmt/core.h>

#include <cmath>

#include "npu/isa/compute.h"

namespace asctune::npu {
namespace {

constexpr TypeSet kHaveNonFinite = kFloats | types(DType::f8e4m3, DType::f8e5m2, DType::hif8, DType::f64);

double value_at(Values values, size_t index) {
    if (is_four_bit(values.type) || !(has(kHaveNonFinite, values.type) || is_integer(values.type))) return 0;
    const uint32_t size = size_of(values.type);
    return to_double(load_bits(values.data + index * size, size), values.type);
}

}  // namespace

void trace_non_finite(Core& core, const char* call, const Bits& lanes, Values results,
                      std::initializer_list<Values> inputs, size_t group) {
    if (!has(kHaveNonFinite, results.type) || !core.traces_non_finite) return;
    for (size_t lane = 0, end = end_of_set(lanes); lane < end; ++lane) {
        if (!test(lanes, lane) || std::isfinite(value_at(results, lane))) continue;
        const auto is_finite = [&](Values input) {
            for (size_t i = lane * group; i < (lane + 1) * group; ++i) {
                if (!std::isfinite(value_at(input, i))) return false;
            }
            return true;
        };
        if (!std::ranges::all_of(inputs, is_finite)) continue;
        std::string example;
        for (const Values input : inputs) {
            if (group == 1 && input.data != nullptr)
                example += fmt::format("{}{:g}", example.empty() ? ", such as " : " and ", value_at(input, lane));
        }
        core.note_non_finite(fmt::format("{} makes {} in {} from finite inputs{}", call,
                                         std::isnan(value_at(results, lane)) ? "a NaN" : "an infinity",
                                         name_of(results.type), example));
        return;
    }
}

}  // namespace asctune::npu
