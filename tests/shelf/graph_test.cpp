// Expressions, their interpreter, and formulas that are lifted from instructions.
#include <gmock/gmock.h>

#include <cmath>

#include "npu/abi/operands.h"
#include "src/optimise/generate/graph/functions.h"
#include "src/optimise/generate/graph/interpreter.h"
#include "src/optimise/generate/graph/rewrite.h"
#include "src/optimise/generate/lift.h"

namespace asctune::generator {
namespace {

using npu::FlowStep;
using testing::ElementsAre;

TEST(Expressions, AReshapeAndItsInverseLeaveNoDivision) {
    const Expr width = size_symbol("n") - 2;
    const Exprs axes = axes_for({size_symbol("m"), width, size_symbol("m") * width});
    EXPECT_EQ(axes[2] / width * width + axes[2] % width, axes[2]);
    EXPECT_EQ((axes[0] * width + axes[1]) / width, axes[0] + axes[1] / width);
    EXPECT_EQ((size_symbol("n") * 2 + 1) / 2, size_symbol("n"));
}

TEST(Expressions, FoldingKeepsTheValuesOfIntegers) {
    std::mt19937 random(1);
    const auto divided = [](double a, double b) { return std::floor(a / b); };
    for (int round = 0; round < 300; ++round) {
        const Symbols symbols = {{"n", random() % 9}, {"k", static_cast<int>(random() % 21) - 10}};
        std::vector<std::pair<Expr, double>> values = {
            {size_symbol("n"), symbols.at("n")}, {symbol("k", Type::integer), symbols.at("k")}, {2, 2}, {-3, -3}};
        for (int step = 0; step < 6; ++step) {
            const auto [a, x] = values[random() % values.size()];
            const auto [b, y] = values[random() % values.size()];
            const std::vector<std::pair<Expr, double>> results = {
                {a + b, x + y},
                {a - b, x - y},
                {a * 3 + b * size_symbol("n"), x * 3 + y * symbols.at("n")},
                {a / 2, divided(x, 2)},
                {y == 0 ? a : a / b, y == 0 ? x : divided(x, y)},
                {lesser(a, b), std::min(x, y)},
                {select(is_below(a, b), a, 1), x < y ? x : 1},
                {select(is_at_most(a, b), 5, b), x <= y ? 5 : y}};
            values.push_back(results[random() % results.size()]);
            ASSERT_EQ(evaluate(values.back().first, symbols), values.back().second) << round;
        }
    }
}

TEST(Expressions, SubstitutionDoesNotCaptureABoundAxis) {
    Graph graph;
    const Tensor x = graph.add(Tensor::Role::input, "x", DType::f32, {2, 2});
    graph.fill(graph.add(Tensor::Role::output, "y", DType::f32, {2, 2}), [&](const Exprs& axes) {
        return substitute(reduce(Op::add, axes[1], x.at(axes)), {{axes[0], axes[1]}});
    });
    EXPECT_THAT(interpret(graph, {}, {{"x", {1, 2, 30, 40}}}).at("y"), ElementsAre(3, 70, 3, 70));
}

TEST(TheInterpreter, ScansSortsAndFindsTheFirstExtreme) {
    Graph graph;
    const Tensor x = graph.add(Tensor::Role::input, "x", DType::f32, {5});
    const Expr along = free_axis(5, {});
    const auto fill = [&](const char* name, int count, const std::function<Expr(Expr)>& value) {
        graph.fill(graph.add(Tensor::Role::output, name, DType::f32, {count}),
                   [&](const Exprs& axes) { return value(axes[0]); });
    };
    fill("sums", 5, [&](Expr place) { return reduce(Op::add, along, x.at({along}), place + 1); });
    fill("order", 3, [&](Expr place) { return ranked(Op::order, along, x.at({along}), 5, place); });
    fill("least", 1, [&](Expr) { return arg_extreme(Op::min, along, x.at({along})); });
    const Tensors results = interpret(graph, {}, {{"x", {2, -1, 7, 2, -1}}});
    EXPECT_THAT(results.at("sums"), ElementsAre(2, 1, 8, 10, 9));
    EXPECT_THAT(results.at("order"), ElementsAre(2, 0, 3));
    EXPECT_THAT(results.at("least"), ElementsAre(1));
    EXPECT_THAT(interpret(graph, {}, {{"x", {2, -1, 7, NAN, -1}}}).at("least"), ElementsAre(3));
}

TEST(Functions, AreAsExactAsFloats) {
    const std::map<std::string, double (*)(double)> exact = {
        {"tanh", std::tanh}, {"erf", std::erf}, {"expm1", std::expm1}, {"sinh", std::sinh}, {"log1p", std::log1p}};
    for (const auto& [name, function] : exact) {
        const Expr formula = call(name, symbol("x", Type::real)).value_or(0);
        for (int i = name == "log1p" ? -99 : -300; i <= 300; ++i) {
            const double x = std::pow(i / 100.0, 3);
            ASSERT_NEAR(evaluate(formula, {{"x", x}}), function(x), 1.2e-7 * std::abs(function(x)))
                << name << " of " << x;
        }
    }
}

FlowStep step(npu::Op op, const std::string& target, const Strings& sources, DType type = DType::f32) {
    return {FlowStep::Kind::compute, static_cast<uint8_t>(op), type, target, sources};
}

std::optional<Lifted> lift_between_copies(std::vector<FlowStep> steps) {
    steps.insert(steps.begin(), {{.kind = FlowStep::Kind::copy_in, .target = "u0", .buffer = 3, .bytes = 64},
                                 {.kind = FlowStep::Kind::copy_in, .target = "u64", .buffer = 5, .bytes = 64}});
    steps.push_back({.kind = FlowStep::Kind::copy_out, .sources = {"u128"}});
    return lift(steps, DType::f32);
}

TEST(Lifting, FollowsOverwritesAndDropsWhatIsNotUsed) {
    const Lifted lifted =
        lift_between_copies({step(npu::Op::mul, "u0", {"u0", "#7"}), step(npu::Op::mul, "u128", {"u64", "#2"}),
                             step(npu::Op::mul_add_dst, "u128", {"u64", "u64", "u128"})})
            .value_or(Lifted{});
    ASSERT_THAT(lifted.inputs, ElementsAre(InputStart{5}));
    EXPECT_EQ(lifted.scalars, (Symbols{{"scalar0", 2}}));
    EXPECT_EQ(evaluate(lifted.formula, {{"x0", 3}, {"scalar0", 2}}), 15);
}

TEST(Lifting, StopsAtWhatCannotBeFollowed) {
    EXPECT_FALSE(lift_between_copies({step(npu::Op::add, "u128", {"u0", "u4096"})}));
    EXPECT_FALSE(lift_between_copies({step(npu::Op::sin, "u128", {"u0"})}));
    EXPECT_FALSE(
        lift_between_copies({step(npu::Op::abs, "u0", {"u0"}), step(npu::Op::copy, "u128", {"u0"}, DType::i32)}));
}

}  // namespace
}  // namespace asctune::generator
