// A structural change to a user's kernel. A rewrite only proposes edits: the evaluator has the last word.
#pragma once

#include "src/optimise/diagnosis/diagnosis.h"
#include "src/optimise/rewrites/analysis/subject.h"

namespace asctune {

struct Proposal {
    /// Tells it from the rewrite's other proposals, by names and not by lines, as plan files hold it.
    /// Once the edits are made, the rewrite must no longer propose this target.
    std::string target;
    Phrase what;
    Phrase argument;  ///< Why the results stay the same.
    std::vector<Edit> edits;
    /// The argument holds only if no buffer that the launch writes overlaps another of its pointer arguments.
    bool needs_separate_buffers = false;
};

struct Offer {
    std::vector<Proposal> proposals;
    Phrase why_not;  ///< If there are none.
};

struct Rewrite {
    enum class Turn : uint8_t { before_knobs, after_knobs };

    std::string name;  ///< As in plan files: "bypass-l2".
    Phrase title;
    Turn turn = Turn::after_knobs;  ///< One that gains nothing before the knobs are set is tried again after.
    std::vector<Bound> relieves;    ///< It is tried only if a case has one of these bounds. Empty: always.
    Offer (*propose)(const Subject& subject) = nullptr;
    /// Its argument does not depend on what the kernel computes, and so covers branches that no run has reached.
    bool ignores_paths = false;
    /// Rewrites without which it gains little. They are applied with it, even if they gain nothing alone.
    Strings enablers;
    /// The later rewrites are tried both with and without it, and the better end counts.
    bool shuts_out_others = false;
};

/// In the order in which they are tried.
const std::vector<Rewrite>& rewrites();

}  // namespace asctune
