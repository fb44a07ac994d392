#include <rapidcheck.h>

#include <cmath>

#include "src/project/cases/elements.h"
#include "src/project/precision/compare.h"
#include "tests/workbench/scratch_test.h"

namespace asctune {
namespace {

using Values = std::vector<double>;
constexpr double kFloatThreshold = 1.0 / 8192;

class Comparison : public ScratchTest {
protected:
    [[nodiscard]] Differences compare(const Values& output, const Values& reference, DType type = DType::f32,
                                      const Shape& shape = {}) const {
        for (const auto& [name, values] : {std::pair{"output", &output}, {"reference", &reference}}) {
            TensorWriter writer(path(name), type);
            writer.append(*values);
            writer.close();
        }
        return measure_differences(path("output"), {path("reference"), type, shape}, {});
    }

    [[nodiscard]] bool accepts(const Values& output, const Values& reference, DType type = DType::f32,
                               const Differences& peer = {}) const {
        return passes(compare(output, reference, type), type, [&] { return peer; });
    }

    /// Where 8 cores got the elements of a 64 by 100 output wrong that `is_wrong` picks.
    [[nodiscard]] std::string place(const std::function<bool(int)>& is_wrong) const {
        Values output(6400);
        for (int i = 0; i < 6400; ++i) output[i] = is_wrong(i) ? 2 : 1;
        return place_of(compare(output, Values(6400, 1), DType::f32, {64, 100}).mismatches, 6400, 8).en;
    }
};

TEST_F(Comparison, ErrorsEqualAPlainLoop) {
    EXPECT_TRUE(rc::check([&] {
        std::mt19937 random(*rc::gen::arbitrary<uint32_t>());
        std::uniform_real_distribution<float> uniform(-3, 3);
        Values output(*rc::gen::inRange(1, 9000));
        Values reference(output.size());
        double sum = 0;
        double most = 0;
        for (size_t i = 0; i < output.size(); ++i) {
            output[i] = uniform(random);
            reference[i] = uniform(random);
            const double relative = std::abs(output[i] - reference[i]) / (std::abs(reference[i]) + 1e-7);
            sum += relative;
            most = std::max(most, relative);
        }
        const Differences found = compare(output, reference);
        RC_ASSERT(std::abs(found.mean_relative * output.size() / sum - 1) < 1e-9);
        RC_ASSERT(std::abs(found.max_relative / most - 1) < 1e-12);
    }));
}

TEST_F(Comparison, AUniformErrorMustStayUnderTheThreshold) {
    EXPECT_TRUE(accepts(Values(100, 1 + 0.9 * kFloatThreshold), Values(100, 1)));
    EXPECT_FALSE(accepts(Values(100, 1 + 5 * kFloatThreshold), Values(100, 1)));
}

TEST_F(Comparison, OneElementMayBeOffByUnderTenThresholds) {
    Values output(100, 1);
    output[50] = 1 + 9 * kFloatThreshold;
    EXPECT_TRUE(accepts(output, Values(100, 1)));
    output[50] = 1 + 11 * kFloatThreshold;
    EXPECT_FALSE(accepts(output, Values(100, 1)));
}

TEST_F(Comparison, NearZeroItMayBeAsWrongAsACpuInTheSamePrecision) {
    EXPECT_TRUE(accepts(Values(10, 5e-10), Values(10, 0)));
    EXPECT_FALSE(accepts(Values(10, 1e-8), Values(10, 0)));
    EXPECT_TRUE(accepts(Values(10, 1e-8), Values(10, 0), DType::f32, {.wrong_small = 5}));
}

TEST_F(Comparison, SpecialValuesMustAgree) {
    EXPECT_TRUE(accepts({NAN, INFINITY, -INFINITY, 1}, {NAN, INFINITY, -INFINITY, 1}));
    EXPECT_FALSE(accepts({NAN, 1}, {1, 1}));
    EXPECT_FALSE(accepts({1, 1}, {NAN, 1}));
    EXPECT_FALSE(accepts({-INFINITY}, {INFINITY}));
    EXPECT_FALSE(accepts({-INFINITY}, {INFINITY}, DType::f64));
    EXPECT_FALSE(accepts({INFINITY}, {100}, DType::f16));
    EXPECT_TRUE(accepts({INFINITY}, {65504}, DType::f16));
}

TEST_F(Comparison, IntegersMustBeEqual) {
    EXPECT_TRUE(accepts({1e9, -5}, {1e9, -5}, DType::i32));
    EXPECT_FALSE(accepts({1e9 + 1, -5}, {1e9, -5}, DType::i32));
}

TEST_F(Comparison, NamesWhereMismatchesFall) {
    EXPECT_EQ(place([](int i) { return i % 100 >= 96; }), "the tail of each row: the last 4 of 100 elements");
    EXPECT_EQ(place([](int i) { return i % 256 >= 248; }), "the tail of each tile: the last 8 of every 256 elements");
    EXPECT_EQ(place([](int i) { return i / 800 == 3; }), "one core's share: block 3 of 8, elements [2400, 3200)");
    EXPECT_EQ(place([](int i) { return i >= 6393; }), "the tail of the output: its last 7 elements");
    EXPECT_EQ(place([](int) { return true; }), "the whole output");
    EXPECT_THAT(place([](int i) { return i * i % 1009 < 9; }), HasSubstr("scattered"));
}

}  // namespace
}  // namespace asctune
