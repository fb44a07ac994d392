// Conversions against a reference that shares no code with them: it lists a format's values and picks a neighbour.
#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <span>

#include "npu/isa/instruction_table.h"
#include "npu/numerics/convert.h"
#include "npu/numerics/integers.h"
#include "npu/record/record.h"

namespace asctune::npu {
namespace {

using enum Rounding;
constexpr std::array kModes{nearest_even, down, up, nearest_away, towards_zero, odd};

/// A sign-and-magnitude format. Codes above `largest` are infinite, if it has infinity, and then not numbers.
struct Format {
    DType type;
    int fraction_bits;
    int bias;
    uint32_t largest;
    bool has_infinity = true;

    [[nodiscard]] uint32_t sign() const { return 1U << (bits_per_element(type) - 1); }

    /// As if the exponent had no upper limit.
    [[nodiscard]] double magnitude(uint32_t code) const {
        const auto exponent = static_cast<int>(code >> fraction_bits);
        const double fraction = std::ldexp(code % (1U << fraction_bits), -fraction_bits);
        return exponent == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, exponent - bias);
    }

    [[nodiscard]] double value(uint32_t bits) const {
        const uint32_t code = bits & (sign() - 1);
        const double size = code <= largest ? magnitude(code) : has_infinity && code == largest + 1 ? HUGE_VAL : NAN;
        return bits == code ? size : -size;
    }
};

constexpr Format kFloat{DType::f32, 23, 127, 0x7f7fffff};
constexpr Format kHalf{DType::f16, 10, 15, 0x7bff};
constexpr Format kBrain{DType::bf16, 7, 127, 0x7f7f};
constexpr Format kE5M2{DType::f8e5m2, 2, 15, 0x7b};
constexpr Format kE4M3{DType::f8e4m3, 3, 7, 0x7e, false};

/// Whether a value whose magnitude lies between two neighbours goes to the one further from zero.
bool goes_outward(double value, double inner, double outer, bool inner_is_odd, Rounding rounding) {
    const double size = std::abs(value);
    const double middle = (inner + outer) / 2;
    if (size == inner) return false;
    switch (rounding) {
        case down: return value < 0;
        case up: return value > 0;
        case towards_zero: return false;
        case odd: return !inner_is_odd;
        case nearest_away: return size >= middle;
        default: return size > middle || (size == middle && inner_is_odd);
    }
}

std::vector<double> magnitudes_of(const Format& format) {
    std::vector<double> ladder(format.largest + 2);
    for (uint32_t code = 0; code < ladder.size(); ++code) ladder[code] = format.magnitude(code);
    return ladder;
}

double rounded(double value, const Format& format, const std::vector<double>& ladder, ConversionMode mode) {
    if (std::isnan(value)) return mode.saturate ? 0 : value;
    auto code =
        static_cast<uint32_t>(std::upper_bound(ladder.begin(), ladder.end() - 1, std::abs(value)) - ladder.begin() - 1);
    if (std::isinf(value) || goes_outward(value, ladder[code], ladder[code + 1], code % 2 == 1, mode.rounding)) ++code;
    return std::copysign(format.value(mode.saturate ? std::min(code, format.largest) : code), value);
}

/// Through the fast paths, which must agree with the definition. Elements come and go as zero-extended bits.
std::vector<uint64_t> converted(const std::vector<uint64_t>& inputs, DType from, DType to, ConversionMode mode) {
    std::vector<std::byte> source(inputs.size() * size_of(from));
    std::vector<std::byte> target(inputs.size() * size_of(to));
    for (size_t i = 0; i < inputs.size(); ++i) std::memcpy(&source[i * size_of(from)], &inputs[i], size_of(from));
    convert(target.data(), to, source.data(), from, inputs.size(), mode);
    std::vector<uint64_t> results(inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) std::memcpy(&results[i], &target[i * size_of(to)], size_of(to));
    return results;
}

bool same(double a, double b) {
    return std::isnan(a) ? std::isnan(b) : std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b);
}

/// All patterns of a narrow format. For float: the ties of every narrower format, their neighbours, and some noise.
std::vector<uint64_t> patterns_of(const Format& format) {
    std::vector<uint64_t> patterns;
    if (format.type != DType::f32) {
        patterns.resize(size_t{2} * format.sign());
        std::iota(patterns.begin(), patterns.end(), 0);
        return patterns;
    }
    std::mt19937 random(1);
    for (uint32_t top = 0; top < 1 << 13; ++top) {
        const uint32_t tie = top << 19 | (random() % 128) << 12;
        patterns.insert(patterns.end(), {top << 19, tie, tie + 1, tie - 1, top << 19 | 1 << 15, random()});
    }
    return patterns;
}

void expect_rounding(const Format& from, const Format& to, ConversionMode mode) {
    const std::vector<uint64_t> inputs = patterns_of(from);
    const std::vector<uint64_t> results = converted(inputs, from.type, to.type, mode);
    const std::vector<double> ladder = magnitudes_of(to);
    for (size_t i = 0; i < inputs.size(); ++i) {
        const double expected = rounded(from.value(inputs[i]), to, ladder, mode);
        ASSERT_PRED2(same, to.value(results[i]), expected)
            << name_of(from.type) << " " << from.value(inputs[i]) << " to " << name_of(to.type) << " in mode "
            << static_cast<int>(mode.rounding) << (mode.saturate ? ", saturating" : "");
    }
}

TEST(Rounding, BetweenFloatsInEveryMode) {
    for (const auto& [from, to] : {std::pair{kFloat, kHalf}, {kFloat, kBrain}, {kHalf, kBrain}, {kBrain, kHalf}}) {
        for (const Rounding rounding : kModes) expect_rounding(from, to, {rounding});
        expect_rounding(from, to, {nearest_even, true});
    }
}

TEST(Rounding, ToEightBitFloats) {
    for (const Format& to : {kE5M2, kE4M3}) {
        for (const bool saturate : {false, true}) expect_rounding(kFloat, to, {nearest_even, saturate});
    }
}

/// `convert` on random bits, against the definition. NaNs may differ in their payload.
void expect_definition(DType from, DType to, ConversionMode mode) {
    constexpr size_t kCount = 4099;
    std::mt19937_64 random(1);
    std::vector<uint64_t> source(kCount);
    std::vector<uint64_t> target(kCount);
    // Words with few bits set make ties, small numbers and infinities.
    for (uint64_t& word : source)
        word = random() % 2 == 0 ? random() : random() & 0xfff80000fff80000 & ~(random() & 0x0038000000380000);
    // A vector of doubles takes a fast path only if none of them is huge, so the first half has ordinary numbers.
    const uint32_t size = size_of(from);
    for (size_t i = 0; size >= 4 && i < kCount / 2; ++i) {
        const auto whole = static_cast<double>(static_cast<int64_t>(random()) >> (13 + random() % 50));
        store_bits(reinterpret_cast<std::byte*>(source.data()) + i * size, size,
                   from_double(is_integer(from) ? whole : std::ldexp(whole, -static_cast<int>(random() % 40)), from));
    }
    convert(reinterpret_cast<std::byte*>(target.data()), to, reinterpret_cast<const std::byte*>(source.data()), from,
            kCount, mode);
    const auto element = [](const std::vector<uint64_t>& words, DType type, size_t index) {
        const size_t bits = bits_per_element(type);
        return words[index * bits / 64] >> (index * bits % 64) & (~uint64_t{0} >> (64 - bits));
    };
    for (size_t i = 0; i < kCount; ++i) {
        const uint64_t expected = convert_element(element(source, from, i), from, to, mode);
        if (element(target, to, i) == expected) continue;
        ASSERT_TRUE(std::isnan(to_double(expected, to)) && std::isnan(to_double(element(target, to, i), to)))
            << name_of(from) << " " << element(source, from, i) << " to " << name_of(to) << " in mode "
            << static_cast<int>(mode.rounding) << (mode.saturate ? ", saturating" : "");
    }
}

TEST(Rounding, FastPathsAgreeWithTheDefinition) {
    using enum DType;
    const std::vector narrow = {f16, bf16, f8e4m3, f8e5m2, hif8, f4e2m1x2, f4e1m2x2, i4x2};
    for (const bool saturate : {false, true}) {
        for (const DType type : narrow) {
            for (const Rounding rounding : kModes) expect_definition(f32, type, {rounding, saturate});
            for (const DType wide : {f32, f16, bf16}) expect_definition(type, wide, {nearest_even, saturate});
        }
        expect_definition(f8e8m0, f32, {none, saturate});
    }
}

TEST(Rounding, EveryCastOfTheChipAgreesWithTheDefinition) {
    for (const CastRow& row : cast_table()) {
        for (size_t index = 0; index < kDTypeCount && !has(kComplex, row.from); ++index) {
            const auto to = static_cast<DType>(index);
            for (const char letter : has(row.to, to) ? row.on_3510 : "") {
                for (const bool saturate : {false, true})
                    expect_definition(row.from, to, {static_cast<Rounding>(kRoundingLetters.find(letter)), saturate});
            }
        }
    }
}

TEST(Rounding, DoublesRoundOnlyOnce) {
    std::vector<double> values;
    for (const double tie : {2049.0, 2051.0, -2049.0, 65520.0, 0x1p-25, 1e300}) {
        for (const double nudge : {0.0, 1e-12, -1e-12, 1e-8}) values.push_back(tie * (1 + nudge));
    }
    values.resize(32, HUGE_VAL);
    std::vector<uint16_t> halves(values.size());
    round_doubles(reinterpret_cast<std::byte*>(halves.data()), DType::f16, values);
    for (size_t i = 0; i < values.size(); ++i) EXPECT_EQ(halves[i], from_double(values[i], DType::f16)) << values[i];
}

TEST(Rounding, WideningIsExact) {
    for (const Format& from : {kHalf, kBrain, kE5M2, kE4M3}) {
        const std::vector<uint64_t> inputs = patterns_of(from);
        const std::vector<uint64_t> results = converted(inputs, from.type, DType::f32, {});
        for (const uint64_t bits : inputs) ASSERT_PRED2(same, kFloat.value(results[bits]), from.value(bits));
    }
}

TEST(Rounding, EveryHiFloat8SurvivesARoundTrip) {
    for (uint64_t bits = 0; bits < 256; ++bits)
        EXPECT_EQ(from_double(to_double(bits, DType::hif8), DType::hif8, {nearest_away}), bits);
}

template <typename Integer>
void expect_saturated_integers(const Format& from, DType to) {
    using Limits = std::numeric_limits<Integer>;
    const std::vector<uint64_t> inputs = patterns_of(from);
    for (const Rounding rounding : std::span(kModes).first(5)) {
        const std::vector<uint64_t> results = converted(inputs, from.type, to, {rounding, true});
        for (size_t i = 0; i < inputs.size(); ++i) {
            const double value = from.value(inputs[i]);
            const double inner = std::floor(std::abs(value));
            const bool outward = goes_outward(value, inner, inner + 1, std::fmod(inner, 2) == 1, rounding);
            const double whole = std::isnan(value) ? 0 : std::copysign(inner + (outward ? 1 : 0), value);
            ASSERT_EQ(static_cast<Integer>(results[i]), std::clamp<double>(whole, Limits::min(), Limits::max()))
                << value << " to " << name_of(to) << " in mode " << static_cast<int>(rounding);
        }
    }
}

TEST(Rounding, FloatsToIntegers) {
    expect_saturated_integers<int8_t>(kHalf, DType::i8);
    expect_saturated_integers<uint8_t>(kHalf, DType::u8);
    expect_saturated_integers<int16_t>(kHalf, DType::i16);
    expect_saturated_integers<int32_t>(kBrain, DType::i32);
    expect_saturated_integers<int32_t>(kFloat, DType::i32);
}

TEST(Rounding, EveryShortToHalf) {
    const std::vector<uint64_t> inputs = patterns_of(kHalf);
    const std::vector<double> ladder = magnitudes_of(kHalf);
    for (const Rounding rounding : kModes) {
        const std::vector<uint64_t> results = converted(inputs, DType::i16, DType::f16, {rounding});
        for (const uint64_t bits : inputs)
            ASSERT_EQ(kHalf.value(results[bits]), rounded(static_cast<int16_t>(bits), kHalf, ladder, {rounding}));
    }
}

}  // namespace
}  // namespace asctune::npu
