// Whether a version gives what the original gives, on data that no precision rule was written for.
#pragma once

#include "src/project/precision/compare.h"

namespace asctune {

struct Disagreement {
    int64_t elements = 0;
    int64_t first = 0;
    double output = 0;  ///< These two are at `first`.
    double original = 0;
};

/// What lets an element differ from the original's.
struct Excuses {
    /// The golden function's output, or empty. An element may agree with it instead, or be as lost as the original's.
    fs::path golden;
    bool inputs_are_finite = false;  ///< So what is not finite in the original's output has overflowed.
};

/// All files hold `original.dtype` and have one size. Elements are judged one by one, so that a row on which the
/// original overflows excuses no other. NaN or an infinity where the original has a number is never excused.
Disagreement disagreement(const fs::path& output, const TensorFile& original, const std::optional<Tolerance>& tolerance,
                          const Excuses& excuses = {});

}  // namespace asctune
