// The test that a launch's buffers do not overlap, for changes that reorder its loads and stores.
#pragma once

#include "src/optimise/equivalence/clause.h"
#include "src/optimise/equivalence/survey.h"

namespace asctune {

struct Region {
    size_t pointer = 0;
    HostExpression bytes;
    bool is_written = false;
};

/// A call of Apart, from the shelf's guards.h. Where `launches` pass one address twice, so may others.
Clause apart(const std::vector<Region>& regions, const Launches& launches);

/// The same for all that a site's kernel touches. The size of each buffer is the product of the host's integers that it
/// was in every run. Nothing if there is no such product; `unsized` then names the pointer.
std::optional<Condition> separate_buffers(size_t site, const Survey& survey, std::string& unsized);

}  // namespace asctune
