// The inputs that the search makes, and the rule by which outputs on them are compared.
#include <rapidcheck.h>

#include "src/evaluate/agreement.h"
#include "src/optimise/equivalence/validity.h"
#include "src/project/cases/elements.h"
#include "src/project/cases/extents.h"
#include "src/project/cases/inputs.h"
#include "src/project/cases/unusual_values.h"
#include "tests/workbench/scratch_test.h"

namespace asctune {
namespace {

Case case_with(const std::vector<Shape>& shapes) {
    Case made;
    for (const Shape& shape : shapes) made.inputs.push_back({.shape = shape});
    return made;
}

/// The shapes that each extent gives the first case at size 7.
Strings resized(const std::vector<Case>& listed) {
    Strings shapes;
    for (const Extent& extent : extents_of(listed.front(), listed))
        shapes.push_back(extent.set_in(listed.front(), 7).shapes());
    return shapes;
}

TEST(Extents, KeepSharedSizesShared) {
    EXPECT_TRUE(rc::check([] {
        const int64_t rows = *rc::gen::inRange(2, 500);
        const int64_t cols = *rc::gen::distinctFrom(rc::gen::inRange<int64_t>(2, 500), rows);
        Strings shapes = resized({case_with({{rows, cols}, {cols}})});
        std::ranges::sort(shapes);
        Strings expected = {fmt::format("[7, {0}] [{0}]", cols), fmt::format("[{}, 7] [7]", rows)};
        std::ranges::sort(expected);
        RC_ASSERT(shapes == expected);
    }));
}

TEST(Extents, OfAMatrixProductAreItsThreeSizes) {
    EXPECT_THAT(resized({case_with({{30, 40}, {40, 50}})}),
                testing::UnorderedElementsAre("[7, 40] [40, 50]", "[30, 7] [7, 50]", "[30, 40] [40, 7]"));
    EXPECT_THAT(resized({case_with({{8, 8}, {8, 8}})}),
                testing::IsSupersetOf({"[7, 8] [8, 8]", "[8, 7] [7, 8]", "[8, 8] [8, 7]"}));
}

TEST(Extents, KeepARatioAndAnAttributeThatAllCasesShow) {
    std::vector<Case> listed = {case_with({{5, 64}, {32}}), case_with({{9, 96}, {48}})};
    listed[0].attributes["half"] = {"32", "32"};
    listed[1].attributes["half"] = {"48", "48"};
    EXPECT_THAT(resized(listed), testing::UnorderedElementsAre("[7, 64] [32]", "[5, 14] [7]"));
    const Extent half = extents_of(listed[0], listed).back();
    EXPECT_EQ(half.set_in(listed[0], 7).attributes["half"].argument, "7");
    EXPECT_EQ(half.listed_divisor, 16);
}

class Tensors : public ScratchTest {
protected:
    [[nodiscard]] std::vector<double> values_of(const TensorSpec& spec) const {
        write_input(spec, 1, path("made.bin"));
        std::vector<double> values(spec.elements());
        widen(spec.dtype, reinterpret_cast<const std::byte*>(read_file(path("made.bin")).data()), values);
        return values;
    }

    [[nodiscard]] fs::path file_of(const std::string& name, const std::vector<double>& values) const {
        TensorWriter writer(path(name), DType::f32);
        writer.append(values);
        writer.close();
        return path(name);
    }

    [[nodiscard]] bool differs(double output, double original, std::optional<double> golden = {},
                               bool finite = false) const {
        const Excuses excuses{golden ? file_of("golden", {1, *golden}) : fs::path(), finite};
        return disagreement(file_of("output", {1, output}), {file_of("original", {1, original})}, {}, excuses)
                   .elements > 0;
    }
};

TEST_F(Tensors, SayTrulyWhetherTheyAreFinite) {
    for (const DType type : {DType::f16, DType::bf16, DType::f32}) {
        for (int kind = 0; kind <= static_cast<int>(Values::landmarks); ++kind) {
            const TensorSpec spec{
                .shape = {70, 50}, .dtype = type, .kind = static_cast<Values>(kind), .landmarks = {6}};
            EXPECT_EQ(std::ranges::all_of(values_of(spec), [](double value) { return std::isfinite(value); }),
                      is_finite(spec))
                << name_of(spec.kind).en;
        }
    }
}

TEST_F(Tensors, UnusualRowsHoldEachDegenerateRow) {
    constexpr int64_t kLength = 50;
    const std::vector<double> values = values_of({.shape = {70, kLength}, .kind = Values::rows});
    const auto has_row = [&](const std::function<bool(double)>& test) {
        for (auto row = values.begin(); row != values.end(); row += kLength) {
            if (std::all_of(row, row + kLength, test)) return true;
        }
        return false;
    };
    EXPECT_TRUE(has_row([](double value) { return value == -HUGE_VAL; }));
    EXPECT_TRUE(has_row([](double value) { return std::isnan(value); }));
    EXPECT_TRUE(has_row([](double value) { return value == 0 && std::signbit(value); }));
    EXPECT_TRUE(has_row([](double value) { return value == 1.5; }));
}

TEST_F(Tensors, AVersionMayDifferOnlyWhereTheOriginalIsLost) {
    EXPECT_FALSE(differs(2.0001, 2));
    EXPECT_TRUE(differs(2.1, 2));
    EXPECT_FALSE(differs(NAN, NAN));
    EXPECT_TRUE(differs(NAN, 0));
    EXPECT_TRUE(differs(NAN, 0, NAN)) << "a golden function that ignores NaN excuses nothing";
    EXPECT_TRUE(differs(0, NAN));
    EXPECT_TRUE(differs(-HUGE_VAL, HUGE_VAL));
    EXPECT_FALSE(differs(5, HUGE_VAL, {}, true)) << "the original has overflowed";
    EXPECT_FALSE(differs(5, 0, 5));
    EXPECT_TRUE(differs(5, 0, 0));
}

TEST(Validity, TakesSizesAttributesAndFiniteData) {
    Case input = case_with({{3, 600}});
    input.attributes["eps"] = {"1e-05", "1e-05"};
    const auto meets = [&](const std::string& text) { return is_valid(input, {.valid = {text}}); };
    EXPECT_FALSE(meets("dim0_1 <= 512"));
    EXPECT_TRUE(meets("dim0_-1 % 8 == 0 && {rows0} == 3 && numel0 == 1800"));
    EXPECT_TRUE(meets("attr.eps > 0 && attr.eps < 0.5 && finite0"));
    input.inputs[0].kind = Values::masked;
    EXPECT_FALSE(meets("finite0"));
    EXPECT_THAT(refusal([&] { meets("cols < 3"); }), HasSubstr("tune.valid: in `cols < 3`, cols is not dimN_K"));
}

}  // namespace
}  // namespace asctune
