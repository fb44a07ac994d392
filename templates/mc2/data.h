// [MODIFY] The inputs, and the check of a result against the golden.
//
// Each value follows from its place, so a rank can work out what the others hold. The rows of B repeat 61 patterns,
// each time with another sign and scale. That makes the golden cheap enough to check every element at full size.
#pragma once

#include <array>
#include <cmath>
#include <cstring>
#include <map>
#include <vector>

#include "tiling.h"

/// A row of one rank's A, times each row of another's B from `bFirst` on.
struct Term {
    int64_t aRank, aRow, bRank, bFirst;
};

struct Matrix {
    std::vector<uint8_t> elements;  ///< fp8_e4m3fn_t
    std::vector<uint8_t> scales;    ///< fp8_e8m0_t
};

class Data {
public:
    static constexpr double kTolerance = 1e-2;  ///< Both relative and absolute.

    Data(const Problem& problem, const Layout& layout) : problem_(problem), layout_(layout) {
        for (int code = 0; code < 256; ++code) {
            const int exponent = code >> 3 & 15;
            const float size = std::ldexp(float((code & 7) + (exponent > 0 ? 8 : 0)), std::max(exponent, 1) - 10);
            values_[code] = code < 128 ? size : -size;
        }
    }

    Matrix A(int64_t rank) const {
        Matrix a;
        for (int64_t row = 0; row < layout_.segments * layout_.rows; ++row) AppendRowOfA(a, rank, row);
        return a;
    }

    Matrix B(int64_t rank) const {
        Matrix b;
        for (int64_t row = 0; row < problem_.n; ++row) AppendRowOfB(b, rank, row % kPatterns, VariantOf(row));
        return b;
    }

    /// The largest error in one row of a result, as a share of what is allowed.
    double ErrorOf(const uint16_t* result, const std::vector<Term>& terms) {
        Sums sums{};
        for (const Term& term : terms) {
            Matrix a;
            AppendRowOfA(a, term.aRank, term.aRow);
            const Sums* b = &Patterns(term.bRank)[term.bFirst];
            for (const float value : Decode(a)) {
                for (size_t pattern = 0; pattern < sums.size(); ++pattern) sums[pattern] += value * (*b)[pattern];
                ++b;
            }
        }
        double worst = 0;
        for (int64_t column = 0; column < problem_.n; ++column) {
            const Variant variant = VariantOf(column);
            const double expected = sums[column % kPatterns] * (variant.negated ? -1 : 1) * (variant.halved ? 0.5 : 1);
            const uint32_t bits = uint32_t{result[column]} << 16;
            float actual;
            std::memcpy(&actual, &bits, sizeof(actual));
            const double error = std::abs(actual - expected) / (kTolerance + kTolerance * std::abs(expected));
            worst = std::isnan(error) ? INFINITY : std::max(worst, error);
        }
        return worst;
    }

private:
    static constexpr int64_t kPatterns = 61;
    static constexpr int kScaleOfOne = 127;
    using Sums = std::array<float, 64>;
    struct Variant {
        bool negated, halved;
    };

    static uint64_t Mix(uint64_t x) {
        x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9 + 1;
        x = (x ^ x >> 27) * 0x94d049bb133111eb;
        return x ^ x >> 31;
    }
    static Variant VariantOf(int64_t row) { return {(Mix(row) & 1) != 0, (Mix(row) & 2) != 0}; }

    static void AppendRow(Matrix& matrix, uint64_t seed, int64_t depth, int scale, bool negated) {
        const size_t begin = matrix.elements.size();
        matrix.elements.resize(begin + depth);
        for (int64_t at = 0; at < depth; at += 8) {
            const uint64_t random = Mix(Mix(seed) + at);
            // Without the top bit of its exponent, an element is below 2 and is no NaN.
            const uint64_t eight = (random & 0xbfbfbfbfbfbfbfbf) ^ (negated ? 0x8080808080808080 : 0);
            std::memcpy(&matrix.elements[begin + at], &eight, sizeof(eight));
            if (at % 32 == 0) matrix.scales.push_back(scale + (random >> 6 & 1));
        }
    }
    void AppendRowOfA(Matrix& a, int64_t rank, int64_t row) const {
        AppendRow(a, row * 32 + rank, layout_.depth, kScaleOfOne - 1, false);
    }
    /// The scale keeps results below about 2, where partial sums in bfloat16 are within the tolerance.
    void AppendRowOfB(Matrix& b, int64_t rank, int64_t pattern, Variant variant) const {
        const int scale = kScaleOfOne - int(std::ceil(std::log2(problem_.k) / 2)) - variant.halved;
        AppendRow(b, pattern * 32 + 16 + rank, layout_.terms * layout_.depth, scale, variant.negated);
    }

    std::vector<float> Decode(const Matrix& row) const {
        std::vector<float> values(row.elements.size());
        for (size_t group = 0; group < row.scales.size(); ++group) {
            const float scale = std::ldexp(1.0F, row.scales[group] - kScaleOfOne);
            for (size_t at = 32 * group; at < 32 * group + 32; ++at) values[at] = scale * values_[row.elements[at]];
        }
        return values;
    }

    /// For each place along K, the value of each pattern.
    const std::vector<Sums>& Patterns(int64_t rank) {
        std::vector<Sums>& table = patterns_[rank];
        if (!table.empty()) return table;
        table.resize(layout_.terms * layout_.depth);
        for (int64_t pattern = 0; pattern < kPatterns; ++pattern) {
            Matrix b;
            AppendRowOfB(b, rank, pattern, {});
            const std::vector<float> values = Decode(b);
            for (size_t at = 0; at < values.size(); ++at) table[at][pattern] = values[at];
        }
        return table;
    }

    Problem problem_;
    Layout layout_;
    std::array<float, 256> values_;
    std::map<int64_t, std::vector<Sums>> patterns_;
};
