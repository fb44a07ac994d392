// Trying the shelf's templates on a version.
#pragma once

#include "src/shelf/recognise.h"
#include "src/tuning/judge.h"

namespace asctune {

/// Puts a template in place of the kernel of `start`. If `improved`, the user's own kernel at its best, is faster on
/// some cases, it also tries the two together.
void try_shelf(const Attempt& start, const Attempt& improved, Judge& judge);

/// Recognition on the project's cases and on neighbouring shapes.
Recognition recognise_version(const Candidate& version, const ArgumentBindings& declared, Evaluator& evaluator);

/// If a version with a template does not build, makes repairs until it does or none is left, and returns true.
bool repair_template(Version& version, Evaluator& evaluator);

/// The version with the template, repaired if it has to be.
Version shelved(const Version& start, const Recognition& recognition, int64_t least_elements, Evaluator& evaluator);

}  // namespace asctune
