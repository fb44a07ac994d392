// What must hold at each launch before any search, for a version's own arguments to cover all that it can affect.
#pragma once

#include "src/optimise/equivalence/clause.h"
#include "src/optimise/equivalence/fork.h"
#include "src/optimise/equivalence/survey.h"
#include "src/optimise/search/version.h"

namespace asctune {

struct Obligations {
    std::vector<Condition> conditions;  ///< For each of the survey's sites.
    bool needs_original = false;        ///< Host code that no run reached would meet the change.
    Names culprits;                     ///< The measures that any of this is for.
    Phrase reason;                      ///< The first.
    bool is_refused = false;            ///< No condition can keep the change from code that no run reached.
};

/// The variants on which the version has been compared so far.
struct Evidence {
    Visits right;
    Visits vouched;    ///< Those of `right` on which its template ran.
    Visits different;  ///< Other sizes on which it ran to the end, with other results.
};

/// `fork` is null where the sources cannot be read, as on a card.
Obligations obligations_of(const Version& version, const Fork* fork, const Survey& survey, const Evidence& evidence);

/// Adds to each site that its buffers must not overlap. Returns why that cannot be tested, if it cannot.
std::optional<Phrase> require_separate_buffers(std::vector<Condition>& conditions, const Survey& survey);

}  // namespace asctune
