// A small input that the original takes, and the sizes to which it can be changed.
#pragma once

#include "src/optimise/equivalence/mutations.h"
#include "src/project/cases/extents.h"

namespace asctune {

class Family {
public:
    /// An extent that the original lets vary.
    struct Size : Extent {
        int64_t unit = 1;           ///< The original takes its multiples.
        int64_t limit = INT64_MAX;  ///< The largest that it takes, if it was seen to refuse a larger one.
    };

    /// Makes a listed case as small as still keeps many cores and tiles busy, and so learns the units.
    Family(const Case& origin, Survey& survey);
    /// The same sizes around another input.
    [[nodiscard]] Family around(const Visit& visit) const;

    /// Null if the original does not take even the listed case again.
    [[nodiscard]] const Visit* base() const { return base_; }
    [[nodiscard]] const Case& origin() const { return origin_; }
    [[nodiscard]] const std::vector<Size>& sizes() const { return sizes_; }
    /// Those that reach the program, and are no sizes.
    [[nodiscard]] Strings attributes() const;

    /// The smallest sizes, and unless `briefly` those at and beside round numbers.
    void visit_small(bool briefly);
    /// Grows each size until the original refuses it, and finds the largest that it takes.
    void visit_large(bool briefly);
    /// The base with one size at the next multiple of its unit from `wanted`, and the others small if it would be
    /// large. Nothing if it is too large even so.
    std::optional<Case> with_size(const Size& size, int64_t wanted);

private:
    void learn(const Extent& extent, int64_t wanted);
    Case thin_but_for(const Size& size);
    void find_limit(Size& size, const Case& thin, int64_t taken, int64_t refused);

    Survey* survey_;
    Case origin_;
    Case start_;
    const Visit* base_ = nullptr;
    std::vector<Size> sizes_;
};

/// One listed case for each combination of types and switches, the most typical first.
std::vector<const Case*> origins_among(const std::vector<Case>& listed);

}  // namespace asctune
