#include "src/optimise/diagnosis/groups.h"

#include <algorithm>
#include <cmath>

namespace asctune {
namespace {

std::string special_values(const Case& test_case) {
    const auto any = [&](auto test) { return std::ranges::any_of(test_case.inputs, test, &TensorSpec::range); };
    if (any([](ValueRange range) { return std::isnan(range.low) || std::isnan(range.high); })) return "-NAN";
    if (any([](ValueRange range) { return std::isinf(range.low) || std::isinf(range.high); })) return "-INF";
    return any([](ValueRange range) { return range.low == 0 && range.high == 0; }) ? "-ZERO" : "";
}

}  // namespace

char size_class(const Case& test_case) {
    if (test_case.elements() <= (2 << 20)) return 'S';
    return test_case.elements() <= 50'000'000 ? 'M' : 'L';
}

std::string bound_label(Bound bound) { return fmt::format("{} BOUND", bound == Bound::none ? "NO" : name_of(bound)); }

std::string group_label(const Case& test_case, Bound bound) {
    if (test_case.inputs.empty()) return bound_label(bound);
    std::string dtype = replace_all(replace_all(test_case.dtype(), "bfloat", "bf"), "float", "fp");
    std::ranges::transform(dtype, dtype.begin(), [](unsigned char c) { return std::toupper(c); });
    return fmt::format("{}-{}-{}{}", dtype, bound_label(bound), size_class(test_case), special_values(test_case));
}

}  // namespace asctune
