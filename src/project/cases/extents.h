// The sizes of a case that can be changed: axes, and attributes, that keep in step over all of the listed cases.
#pragma once

#include <span>

#include "src/project/cases/case.h"
#include "src/support/text.h"

namespace asctune {

/// One size of an operator, such as the `k` of a matrix product.
struct Extent {
    struct Axis {
        size_t input = 0;
        size_t index = 0;
        int64_t factor = 1;  ///< It is this many times the extent.

        bool operator==(const Axis&) const = default;
    };

    std::vector<Axis> axes;
    Strings attributes;          ///< Those that equal it.
    int64_t listed_divisor = 1;  ///< The greatest that divides it in every listed case.

    [[nodiscard]] int64_t in(const Case& test_case) const;
    [[nodiscard]] Case set_in(Case test_case, int64_t size) const;
    [[nodiscard]] bool is_last_axis(const Case& test_case) const;
    /// As its first axis is named in asctune.toml: "dim0_1".
    [[nodiscard]] std::string name() const;
};

/// For the cases that have the ranks of `origin`. Where the listed ones leave open which axes belong together, as
/// square matrices do, each guess is an extent of its own: one that is wrong only makes inputs that the program
/// refuses.
std::vector<Extent> extents_of(const Case& origin, std::span<const Case> listed);

}  // namespace asctune
