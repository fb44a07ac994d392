// What the rounds so far say about the next one.
#pragma once

#include "src/workflows/rounds/round.h"

namespace asctune {

struct Advice {
    bool plateau = false;
    std::string next_bottleneck;
    std::vector<Phrase> steps;
    bool shows_rules = false;
};

/// As it stood after round `number`.
Advice advise(const Series& series, size_t number);

/// What any proposer's result must satisfy.
std::vector<Phrase> result_rules();
std::vector<Phrase> round_rules();

}  // namespace asctune
