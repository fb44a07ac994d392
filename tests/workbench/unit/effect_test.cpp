#include "src/optimise/search/effect.h"

#include <gtest/gtest.h>

namespace asctune {
namespace {

/// What a constant is taken for if doubling it does `change` to a launch.
std::string verdict(const std::function<void(Launch&)>& change, Failure failure = Failure::none) {
    const Launch before{{.blocks = 4,
                         .task_us = 100,
                         .counters = {.copies_in = 64,
                                      .bytes_in = 65536,
                                      .vector_calls = 64,
                                      .vector_instructions = 256,
                                      .ub_bytes = 2048,
                                      .ub_buffers = 2,
                                      .queue_buffers = 1},
                         .buffers = {{.bytes = 65536}}}};
    Launch after = before;
    change(after);
    return describe(classify_effect({{.launches = {before}, .time_us = before.task_us}},
                                    {{.failure = failure, .launches = {after}, .time_us = after.task_us}}, 2))
        .en;
}

void lengthen_tiles(Launch& launch) {
    launch.counters.copies_in /= 2;
    launch.counters.ub_bytes *= 2;
}

TEST(Effects, NameTheKnobByWhatChanges) {
    EXPECT_EQ(verdict([](Launch& launch) { launch.blocks = 8; }), "block count");
    EXPECT_EQ(verdict([](Launch& launch) { launch.counters.queue_buffers = 2; }), "buffer count");
    EXPECT_EQ(verdict(lengthen_tiles), "tile length");
    EXPECT_EQ(verdict([](Launch& launch) { launch.task_us = 95; }), "unrolling or layout");
}

TEST(Effects, ATileThatLeavesFewerBlocksIsStillATile) {
    const auto change = [](Launch& launch) {
        lengthen_tiles(launch);
        launch.blocks = 2;
    };
    EXPECT_EQ(verdict(change), "tile length");
}

TEST(Effects, SizesAndRepeatsAreNoKnobs) {
    EXPECT_EQ(verdict([](Launch& launch) { launch.buffers[0].bytes *= 2; }), "sets the size of the problem");
    EXPECT_EQ(verdict([](Launch& launch) { launch.counters.vector_instructions += 64; }), "sets how much is computed");
    EXPECT_EQ(verdict([](Launch& launch) { launch.counters.ub_bytes *= 2; }), "only sizes a buffer");
    EXPECT_EQ(verdict(lengthen_tiles, Failure::precision), "cannot change on its own");
    EXPECT_EQ(verdict([](Launch&) {}), "has no effect");
}

}  // namespace
}  // namespace asctune
