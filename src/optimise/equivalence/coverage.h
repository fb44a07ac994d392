// Which ways the original's code has taken, over any number of runs.
#pragma once

#include <map>

#include "npu/abi/survey.h"
#include "src/source/syntax.h"

namespace asctune {

/// A place in the user's code. The instances of a template share theirs.
struct CodePlace {
    using Kind = npu::SurveySite::Kind;

    std::string file;  ///< Relative to the project.
    uint32_t line = 0;
    uint32_t column = 0;
    uint32_t ordinal = 0;
    Kind kind = Kind::condition;
    bool on_device = false;

    auto operator<=>(const CodePlace&) const = default;
};

struct Interval {
    double least = HUGE_VAL;
    double most = -HUGE_VAL;

    [[nodiscard]] bool is_point() const { return least == most; }
    void add(const Interval& other) { *this = {std::min(least, other.least), std::max(most, other.most)}; }
};

struct BranchRecord {
    uint32_t taken = 0;  ///< As in npu::SurveySite.
    Interval left;       ///< Of what a condition compared.
    Interval right;

    /// Runs came to this condition, and all went one way.
    [[nodiscard]] bool is_one_sided(const CodePlace& place) const {
        return place.kind == CodePlace::Kind::condition && (taken == 1 || taken == 2);
    }
    [[nodiscard]] bool is_two_sided() const { return taken == 3; }
    /// False for a flag, and for the result of `&&` or `||`.
    [[nodiscard]] bool compares() const { return varies() || left.least != 0 || right.least != 0; }
    [[nodiscard]] bool varies() const { return left.least < left.most || right.least < right.most; }
};

class Coverage {
public:
    Coverage() = default;
    /// From Trail::sites. `relative` turns a file's name into one of the project.
    Coverage(const std::string& text, const std::function<std::string(const std::string&)>& relative);

    /// Returns whether `other` has taken a way that is new.
    bool add(const Coverage& other);

    [[nodiscard]] const std::map<CodePlace, BranchRecord>& places() const { return places_; }

private:
    std::map<CodePlace, BranchRecord> places_;
};

/// A way that no run took, at a condition that some run came to.
struct Gap {
    CodePlace place;
    bool missing_outcome = false;  ///< What the condition never was.
    bool holds_work = false;       ///< It leads to calls that never ran.
    bool follows_data = false;     ///< The kernel's data steers it, which the host cannot test.
    bool follows_sizes = false;    ///< What it compares differs from run to run.
    bool lies_beyond = false;      ///< A larger value than any run had would take it.
    std::string_view code;         ///< Of the whole statement. Empty if that was not found.
    std::string_view body;         ///< What follows the condition of an `if`, a loop or a `switch`.

    /// Whether the condition had its missing outcome there.
    [[nodiscard]] bool is_taken_in(const Coverage& coverage) const;
};

std::vector<Gap> gaps_of(const Coverage& coverage, const Syntax& syntax);

/// The functions with a body in which no run came to any place. A function that is only a formula has none.
Nodes functions_never_run(const Coverage& coverage, const Syntax& syntax);

}  // namespace asctune
