// The search for inputs that the original takes, guided by the ways that its code has not taken yet.
#pragma once

#include "src/optimise/equivalence/family.h"

namespace asctune {

/// What a plan does to a constant.
struct Move {
    int64_t from = 0;
    int64_t to = 0;
    bool is_divisor = false;  ///< The sources take a remainder by it.
};

class Exploration {
public:
    /// Does all that depends on no plan.
    explicit Exploration(Evaluator& evaluator);
    Exploration(const Exploration&) = delete;
    Exploration& operator=(const Exploration&) = delete;

    /// Visits each of these sizes, in every extent.
    void aim_at(const std::set<int64_t>& sizes);
    /// Moves the sizes that opened a way to where a changed constant may open it, or no longer does.
    void aim_beside_new_ways(std::span<const Move> moves);
    /// Where a plan leaves the usual bases to the original, varies all but the sizes of an input that it takes over.
    void vary_within(const std::function<bool(const Visit&)>& takes_over);

    /// A few small inputs, in which every extent takes several values.
    [[nodiscard]] Cases other_shapes() const;
    /// The inputs at which a size has reached the most that the original takes.
    [[nodiscard]] Cases largest() const;
    [[nodiscard]] const std::deque<Family>& families() const { return families_; }

    Survey survey;

private:
    void explore(Family& family, bool briefly);
    void vary(Family& family, bool briefly);
    void follow_new_ways(const Family& family, const Visits& visits);
    /// One whose base comes to the gap's condition.
    [[nodiscard]] std::optional<Family> family_at(const Gap& gap) const;
    void close_gaps();

    std::deque<Family> families_;
    std::set<const Visit*> varied_;
};

}  // namespace asctune
