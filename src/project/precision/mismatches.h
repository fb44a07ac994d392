// Where an output's wrong elements fall. The pattern often names the fault.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "src/support/text.h"

namespace asctune {

struct Mismatches {
    struct Run {
        int64_t first = 0;
        int64_t end = 0;
    };

    int64_t row_length = 0;  ///< 0 if the output has no rows.
    int64_t count = 0;
    int64_t end = 0;  ///< Just after the last one.
    int64_t first_column = std::numeric_limits<int64_t>::max();
    double first_output = 0;
    double first_reference = 0;
    std::vector<Run> runs;  ///< The first stretches of wrong elements.

    /// In rising order of index.
    void add(int64_t index, double output, double reference);
};

/// "the last 3 elements of each row", ... for an output of `elements` that `blocks` cores wrote.
Phrase place_of(const Mismatches& mismatches, int64_t elements, uint32_t blocks);

}  // namespace asctune
