// The verdict on a variant, which is an input that asctune has made up. The original is the reference there, as long as
// it takes that input itself.
#pragma once

#include "src/evaluate/guards.h"

namespace asctune {

/// The outputs of the golden function, or of the project's own scripts. Nothing if they refuse the input.
using GoldenOutputs = std::function<std::optional<Reference>()>;

struct VariantCheck {
    const Case& variant;
    const CheckConfig& rule;
    GoldenOutputs golden;      ///< Empty if the project has none.
    const CaseResult& listed;  ///< Of the original, on the listed case that is most like it.
};

/// Fails the original's run if it leaves output unwritten that it writes in the listed case. If it only disagrees with
/// the golden function, just its precision fails: a golden function is often written for the listed sizes alone.
void check_original(Outcome& original, const VariantCheck& check);

/// How a version's outputs differ from the original's. Empty if they agree.
std::string difference_from(const Outcome& original, const Outcome& version, const VariantCheck& check);

}  // namespace asctune
