// Seeded inputs, with CANN-Bench's meaning of a value range.
#pragma once

#include "src/project/cases/case.h"
#include "src/support/files.h"

namespace asctune {

/// The same spec and seed give the same bytes on every machine.
void write_input(const TensorSpec& spec, uint64_t seed, const fs::path& path);

}  // namespace asctune
