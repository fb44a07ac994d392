// Cards of one family differ in their cores, so a plan that fills the chip asks the card how many it has.
#pragma once

#include "src/evaluation/evaluator.h"
#include "src/tuning/version.h"

namespace asctune {

struct CardCores {
    Candidate candidate;
    Strings asked;    ///< The constants that have given way to a query.
    Strings literal;  ///< Those that the compiler must know, and that so stay numbers.
};

/// For each block count that the search has set to the chip's cores.
CardCores with_card_cores(const Version& version, Evaluator& evaluator);

}  // namespace asctune
