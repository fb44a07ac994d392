#include <gtest/gtest.h>

#include "src/workflows/tune/wording.h"

namespace asctune {
namespace {

TEST(Gains, WithinTheNoiseAreNoGains) {
    const CaseResult baseline{.source = TimeSource::board, .time_us = 104, .noise = 0.03};
    EXPECT_EQ(speedup(baseline, {.time_us = 100, .noise = 0.02}), 1);
    EXPECT_DOUBLE_EQ(speedup(baseline, {.time_us = 100, .noise = 0.005}), 1.04);
}

TEST(Gains, WithinTheModelsErrorAreUncertain) {
    EXPECT_TRUE(is_uncertain({.time_us = 102}, {.time_us = 100}));
    EXPECT_FALSE(is_uncertain({.time_us = 200}, {.time_us = 100}));
    EXPECT_FALSE(is_uncertain({.time_us = 102}, {.source = TimeSource::board, .time_us = 100}));
}

TEST(Gains, AreAveragedGeometrically) {
    EXPECT_DOUBLE_EQ(geomean_speedup({{.time_us = 8}, {.time_us = 1}}, {{.time_us = 1}, {.time_us = 2}}, 2), 2);
}

}  // namespace
}  // namespace asctune
