// Which kernels the planner chooses, and what it assumes for that.
#include <gmock/gmock.h>

#include <regex>

#include "src/optimise/generate/graph/functions.h"
#include "src/optimise/generate/print/library.h"
#include "src/optimise/generate/stored_graphs.h"
#include "src/project/project.h"
#include "tests/shelf/random_graph.h"

namespace asctune::generator {
namespace {

using testing::ElementsAre;

/// The forms of the plan's kernels, in the order of their launches.
Strings forms_of(const Plan& plan, const npu::Chip& chip) {
    const HostNames host{[](Expr symbol) { return symbol->name; }, &Tensor::name, &Tensor::name};
    Library library("k", chip.arch);
    Strings forms = library.launches(plan, host);
    for (std::string& launch : forms)
        launch = std::regex_replace(launch, std::regex("^(element::)?k_([a-z_]+).*"), "$2");
    return forms;
}

Strings softmax_forms(double outer, double length, double inner, const Schedule& schedule = {}) {
    const npu::Chip chip = choose_chip("Ascend950PR", "");
    const Symbols sizes = {{"outer", outer}, {"length", length}, {"inner", inner}};
    return forms_of(plan_for(graph_of({"softmax"}, DType::f16, {}), sizes, chip, schedule), chip);
}

TEST(Schedules, FollowTheLengthAndTheDirectionOfAReduction) {
    EXPECT_THAT(softmax_forms(1000, 4096, 1), ElementsAre("rows"));
    EXPECT_THAT(softmax_forms(100000, 4, 1), ElementsAre("columns"));
    EXPECT_THAT(softmax_forms(100, 60, 500), ElementsAre("columns"));
    EXPECT_THAT(softmax_forms(100, 100000, 1), ElementsAre("long_rows"));
}

TEST(Schedules, ALongRowGoesOverTheCoresAndIsReadTwice) {
    EXPECT_THAT(softmax_forms(1, 1000000, 1), ElementsAre("parts", "rows", "map"));
    EXPECT_THAT(softmax_forms(1, 1000000, 1, {.has_workspace = false}), ElementsAre("long_rows"));
}

TEST(Schedules, EachLinkOfAChainOfReductionsIsOneLaunch) {
    const Exprs shape = {size_symbol("rows"), size_symbol("columns")};
    Graph graph;
    const Tensor x = graph.add(Tensor::Role::input, "x", DType::f32, shape);
    graph.fill(graph.add(Tensor::Role::output, "y", DType::f32, shape), [&](const Exprs& axes) {
        Expr value = x.at(axes);
        for (int step = 0; step < 40; ++step) value = value / reduce(Op::add, axes[step % 2], value);
        return value;
    });
    const npu::Chip chip = choose_chip("Ascend910B1", "");
    const Plan plan = plan_for(graph, {{"rows", 100}, {"columns", 200}}, chip, {});
    EXPECT_LE(plan.kernels.size(), 44);
    EXPECT_FALSE(plan.has_threads());
}

TEST(Schedules, ACautiousPlanTakesOtherSizesAndEveryPlanTakesItsOwn) {
    for (uint32_t seed = 1000; seed < 1030; ++seed) {
        const RandomGraph random = random_graph(seed);
        const npu::Chip chip = choose_chip(seed % 2 == 0 ? "Ascend950PR" : "Ascend910B1", "");
        EXPECT_TRUE(all_hold(plan_for(random.graph, random.sizes, chip, {}).graph.guards, random.sizes)) << seed;
        Symbols other = random.sizes;
        for (auto& [name, size] : other) size = size > 1000 ? 1 : size + 50;
        EXPECT_TRUE(all_hold(plan_for(random.graph, random.sizes, chip, {.is_cautious = true}).graph.guards, other))
            << seed;
    }
}

}  // namespace
}  // namespace asctune::generator
