// Cards of one family differ in their cores, so a plan that fills the chip asks the card how many it has.
#pragma once

#include "src/optimise/equivalence/survey.h"
#include "src/optimise/search/version.h"

namespace asctune {

struct CardCores {
    Candidate candidate;
    Strings asked;    ///< The constants that have given way to a query.
    Strings literal;  ///< Those that stay numbers, as the compiler or other constants depend on them.
};

/// For each block count that the search has set to the chip's cores.
CardCores with_card_cores(const Version& version, const Survey& survey, Evaluator& evaluator);

}  // namespace asctune
