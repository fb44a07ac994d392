#include <gmock/gmock.h>

#include <cmath>

#include "src/optimise/generate/formula_code.h"
#include "src/optimise/generate/lift.h"

namespace asctune {
namespace {

using npu::FlowStep;

FlowStep step(Op op, const std::string& target, const Strings& sources, npu::DType type = npu::DType::f32) {
    return {FlowStep::Kind::compute, static_cast<uint8_t>(op), type, target, sources};
}

std::optional<Lifted> lift_between_copies(std::vector<FlowStep> steps) {
    steps.insert(steps.begin(), {{.kind = FlowStep::Kind::copy_in, .target = "u0", .buffer = 3, .bytes = 64},
                                 {.kind = FlowStep::Kind::copy_in, .target = "u64", .buffer = 5, .bytes = 64}});
    steps.push_back({.kind = FlowStep::Kind::copy_out, .sources = {"u128"}});
    return lift(steps);
}

TEST(Formulas, TanhAndErfAreAsExactAsFloats) {
    for (const Op op : {Op::tanh, Op::erf}) {
        ScalarFormula formula;
        formula.compute(op, formula.input(0));
        for (int i = -3000; i <= 3000; ++i) {
            const double x = std::pow(i / 1000.0, 3);
            const double exact = op == Op::tanh ? std::tanh(x) : std::erf(x);
            ASSERT_NEAR(formula.evaluate({&x, 1}), exact, 1.2e-7 * std::abs(exact)) << x;
        }
    }
}

TEST(Formulas, LiftingFollowsOverwritesAndDropsWhatIsNotUsed) {
    const Lifted lifted = lift_between_copies({step(Op::exp, "u0", {"u0"}), step(Op::mul, "u128", {"u64", "#2"}),
                                               step(Op::mul_add_dst, "u128", {"u64", "u64", "u128"})})
                              .value_or(Lifted{});
    ASSERT_THAT(lifted.inputs, testing::ElementsAre(InputStart{5}));
    EXPECT_EQ(lifted.formula.evaluate(std::array{3.0}), 15);
    EXPECT_THAT(formula_code(lifted.formula, {.name = "F", .scalars = {"2.0f"}}),
                testing::HasSubstr("Reg::Muls(v0, v0, 2.0f, mask)"));
}

TEST(Formulas, WhatCannotBeFollowedIsNotLifted) {
    EXPECT_FALSE(lift_between_copies({step(Op::add, "u128", {"u0", "u4096"})}));
    EXPECT_FALSE(lift_between_copies({step(Op::sin, "u128", {"u0"})}));
    EXPECT_FALSE(lift_between_copies({step(Op::abs, "u0", {"u0"}), step(Op::copy, "u128", {"u0"}, npu::DType::i32)}));
}

}  // namespace
}  // namespace asctune
