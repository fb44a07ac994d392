// Trying the shelf's templates on a version.
#pragma once

#include "src/optimise/generate/recognise.h"
#include "src/optimise/search/tuner.h"

namespace asctune {

/// The best version with a template in place of the kernel of `start`, if one fits.
std::optional<Attempt> try_shelf(const Attempt& start, Tuner& tuner);

/// If each of the two is the faster on some cases, tries one version that dispatches between them.
void try_together(const Attempt& own, const Attempt& shelf, Tuner& tuner);

/// Recognition on the project's cases and on a few other shapes.
Recognition recognise_version(const Candidate& version, const ArgumentBindings& declared, Tuner& tuner);

/// If a version with a template does not build, makes repairs until it does or none is left, and returns true.
bool repair_template(Version& version, Evaluator& evaluator);

/// The version with the template, repaired if it has to be.
Version shelved(const Version& start, const Recognition& recognition, int64_t least_elements, Evaluator& evaluator);

}  // namespace asctune
