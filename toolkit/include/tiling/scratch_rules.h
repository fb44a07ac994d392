// The temporary space of the high-level calls that work element by element, for the host's sizes and the device's
// checks.
#pragma once

#include <cstdint>

namespace asctune::tiling {

/// A figure for two-byte elements, for four-byte ones, and for those with `isReuseSource`.
struct ByType {
    uint32_t half = 0;
    uint32_t single = 0;
    uint32_t reusing = single;

    [[nodiscard]] constexpr uint32_t of(uint32_t type_bytes, bool reuses = false) const {
        return type_bytes != 4 ? half : reuses ? reusing : single;
    }
};

struct ScratchRule {
    const char* call = "";
    ByType copies;  ///< Of the input, as the host counts them on either chip.
    ByType least;   ///< Bytes below which the call divides by zero on dav-2201. dav-3510 works in registers.
};

// clang-format off
inline constexpr ScratchRule kScratchRules[] = {  // NOLINT(*-avoid-c-arrays)
    {"Acos", {6, 2}, {384, 512}},       {"Acosh", {2, 1}, {256, 128}},     {"Asin", {6, 2}, {384, 512}},
    {"Asinh", {3, 3}, {384, 384}},      {"Atan", {12, 5}, {768, 640}},     {"Atanh", {4, 1}, {256, 128}},
    {"Axpy", {4, 1}, {128, 0}},         {"Ceil", {2, 1}, {128, 128}},      {"Clamp", {1, 1}, {}},
    {"Cos", {8, 3, 2}, {512, 384, 256}},                                   {"Cosh", {6, 2}, {384, 256}},
    {"Digamma", {16, 7, 6}, {1024, 896, 768}},                             {"Erf", {8, 3}, {512, 384}},
    {"Erfc", {16, 7}, {768, 640}},      {"Exp", {8, 3}, {256, 96, 64}},    {"Floor", {2, 0}, {128, 0}},
    {"Fmod", {8, 1}, {512, 128}},       {"Frac", {4, 0}, {256, 0}},        {"GeGLU", {4, 0}, {128, 0}},
    {"Lgamma", {26, 8, 7}, {1664, 1024, 896}},                             {"Log2", {2, 0}, {128, 0}},
    {"Power", {14, 4}, {1152, 768}},    {"ReGlu", {6, 0}, {384, 0}},       {"Round", {1, 0}, {128, 0}},
    {"Sigmoid", {1, 1}, {32, 32}},      {"Sign", {3, 3}, {192, 384}},      {"Sin", {8, 3, 2}, {512, 384, 256}},
    {"Sinh", {4, 1}, {256, 128}},       {"SwiGLU", {6, 0}, {192, 0}},      {"Tan", {10, 4}, {640, 512}},
    {"Tanh", {4, 1}, {256, 128}},       {"Trunc", {2, 1}, {128, 128}},     {"Xor", {1, 1}, {64, 64}},
    {"Gelu", {}, {128, 256}},           {"FasterGelu", {}, {64, 128}},     {"FasterGeluV2", {}, {192, 384}},
};
// clang-format on

/// A call that is not listed takes none.
constexpr ScratchRule scratch_rule(const char* call) {
    for (const ScratchRule& rule : kScratchRules) {
        if (__builtin_strcmp(rule.call, call) == 0) return rule;
    }
    return {};
}

}  // namespace asctune::tiling
