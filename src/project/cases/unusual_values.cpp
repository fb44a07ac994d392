#include "src/project/cases/unusual_values.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "src/project/cases/elements.h"
#include "src/project/cases/seeded.h"

namespace asctune {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

class ValueMaker {
public:
    ValueMaker(const TensorSpec& spec, uint64_t seed) : spec_(spec), seed_(seed) {}

    [[nodiscard]] double value_at(int64_t index, double ordinary) const {
        const Element element{index / row_length_, index % row_length_, unit_at(seed_ + 1, index),
                              2 * unit_at(seed_ + 2, index) - 1, ordinary};
        if (!is_float(spec_.dtype)) return integer(element);
        const double value =
            spec_.kind == Values::rows ? in_unusual_row(element) : real(spec_.kind, element, element.row);
        // Instructions differ in whether they flush subnormal numbers, so no version can be held to another on those.
        return std::abs(value) < smallest_ ? std::copysign(0, value) : value;
    }

private:
    struct Element {
        int64_t row;
        int64_t column;
        double chance;  ///< From 0 to 1.
        double swing;   ///< From -1 to 1.
        double ordinary;
    };

    /// Every kind comes early, and next to each other kind somewhere.
    [[nodiscard]] double in_unusual_row(const Element& at) const {
        constexpr auto kFirst = static_cast<int64_t>(Values::zeros);
        constexpr int64_t kCount = static_cast<int64_t>(Values::landmarks) - kFirst + 1;
        const int64_t turn = at.row / kCount;
        const auto shift = static_cast<int64_t>(unit_at(seed_ + 3, turn) * kCount);
        const auto kind = static_cast<Values>(kFirst + (at.row + shift) % kCount);
        // Beside infinities in the input, one from an overflow could not be excused.
        return kind == Values::huge ? real(Values::large, at, 0) : real(kind, at, turn);
    }

    template <typename List>
    static double any_of(const List& list, double chance) {
        return list[static_cast<size_t>(chance * static_cast<double>(list.size()))];
    }

    [[nodiscard]] double landmark(double chance) const {
        return spec_.landmarks.empty() ? 0 : any_of(spec_.landmarks, chance);
    }

    [[nodiscard]] double integer(const Element& at) const {
        const double chance = std::abs(at.swing);
        switch (spec_.kind) {
            case Values::zeros: return 0;
            case Values::constant: return std::floor(spec_.range.high);
            case Values::landmarks: return at.chance < 0.25 ? landmark(chance) : at.ordinary;
            default: {
                const std::array list{0.0, 1.0, -1.0, lowest_finite(spec_.dtype), largest_, at.ordinary, at.ordinary};
                return spec_.dtype == DType::boolean ? 1 : any_of(list, at.chance);
            }
        }
    }

    /// `turn` counts the rows of this kind, so that they differ.
    [[nodiscard]] double real(Values kind, const Element& at, int64_t turn) const {
        const double for_row = unit_at(seed_ + 4, at.row);
        const bool is_singled_out = at.column == static_cast<int64_t>(for_row * static_cast<double>(row_length_));
        switch (kind) {
            case Values::mixed: return mixed(at);
            case Values::zeros: return turn % 3 == 1 || (turn % 3 == 2 && at.swing < 0) ? -0.0 : 0.0;
            case Values::constant: return turn % 2 == 0 ? 1.5 : 0.7 - 40 * for_row;
            case Values::some_nan: return turn % 4 == 3 || (turn % 2 == 0 && is_singled_out) ? kNan : at.ordinary;
            case Values::some_infinite: return turn % 2 == 0 && is_singled_out ? kInfinity : at.ordinary;
            case Values::masked: return masked(at, turn, is_singled_out);
            case Values::tiny: return at.swing * (turn % 2 == 0 ? tiny_ : smallest_ * 4);
            case Values::small: return at.swing * (turn % 2 == 0 ? 1e-3 : 1e-7);
            case Values::large: return at.swing * (turn % 2 == 0 ? 120 : 2e4);
            case Values::huge: return at.swing * (turn % 2 == 0 ? std::sqrt(largest_) * 8 : largest_);
            case Values::negative: return -(std::abs(at.ordinary) + 0.125) * (turn % 2 == 0 ? 1 : 1e4);
            case Values::positive: return std::abs(at.ordinary) + 0.125;
            case Values::offset: return 300 + 4 * at.swing;
            case Values::landmarks: return around_landmark(at, turn, for_row);
            default: return at.ordinary;
        }
    }

    [[nodiscard]] double mixed(const Element& at) const {
        const double near = landmark(std::abs(at.swing));
        // Beside an infinity, a sum of two of the largest floats would depend on its order. `huge` has such sums.
        const double most = spec_.dtype == DType::f16 || std::abs(at.swing) < 1.0 / 16 ? largest_ : largest_ * 0x1p-26;
        const std::array list{0.0,   0.0,  1.0, 0.5,  2.5,  kInfinity, kNan,         tiny_,
                              1e-30, 90.0, 1e4, most, near, near * 2,  near * 0.999, at.ordinary};
        return std::copysign(any_of(list, at.chance), at.swing);
    }

    [[nodiscard]] double masked(const Element& at, int64_t turn, bool is_singled_out) const {
        // A kernel that works on parts of a row may see nothing else in its first part.
        const std::array hidden{true, at.column<row_length_ - 1, is_singled_out, at.column> row_length_ / 3};
        return hidden.at(turn % 4) ? -kInfinity : at.ordinary;
    }

    [[nodiscard]] double around_landmark(const Element& at, int64_t turn, double for_row) const {
        const double near = landmark(for_row);
        const std::array forms{near, near * (2 + at.swing), near * at.swing / 4, at.chance < 0.1 ? near : at.ordinary};
        return forms.at(turn % 4);
    }

    static int64_t row_length_of(const TensorSpec& spec) {
        constexpr int64_t kOfFlatTensors = 256;
        return spec.shape.size() > 1 && spec.shape.back() > 1 ? spec.shape.back() : kOfFlatTensors;
    }

    const TensorSpec& spec_;
    uint64_t seed_;
    int64_t row_length_ = row_length_of(spec_);
    double largest_ = largest_finite(spec_.dtype);
    double smallest_ = spec_.dtype == DType::f16 ? 0x1p-14 : 0x1p-126;
    /// Its square is 0 in this type, or subnormal.
    double tiny_ = spec_.dtype == DType::f16 ? 2e-4 : 1e-21;
};

}  // namespace

void make_unusual(const TensorSpec& spec, uint64_t seed, int64_t first, std::span<double> values) {
    const ValueMaker maker(spec, seed);
    for (int64_t i = 0; i < std::ssize(values); ++i) values[i] = maker.value_at(first + i, values[i]);
}

bool is_finite(const TensorSpec& spec) {
    constexpr std::array kSpecial{Values::mixed, Values::rows, Values::some_nan, Values::some_infinite, Values::masked};
    return !is_float(part_of(spec.dtype)) ||
           (std::ranges::count(kSpecial, spec.kind) == 0 && std::isfinite(spec.range.high - spec.range.low));
}

Phrase name_of(Values kind) {
    static const auto kNames = std::to_array<Phrase>({{"ordinary values", "普通值"},
                                                      {"special numbers", "特殊值"},
                                                      {"unusual rows", "异常行"},
                                                      {"0 and -0", "0 与 -0"},
                                                      {"constant rows", "常数行"},
                                                      {"NaN", "NaN"},
                                                      {"infinities", "无穷大"},
                                                      {"rows of -inf", "全为 -inf 的行"},
                                                      {"tiny values", "极小值"},
                                                      {"small values", "较小值"},
                                                      {"large values", "较大值"},
                                                      {"huge values", "极大值"},
                                                      {"negative values", "全负值"},
                                                      {"positive values", "全正值"},
                                                      {"values far from 0", "远离 0 的值"},
                                                      {"the kernel's own thresholds", "kernel 自身的阈值"}});
    return kNames.at(static_cast<size_t>(kind));
}

}  // namespace asctune
