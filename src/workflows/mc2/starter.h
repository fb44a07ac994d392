// `mc2 new`: the base project of a fused operator.
#pragma once

#include "src/workflows/mc2/project.h"

namespace asctune::mc2 {

Strings operator_names();

/// Returns the files. Throws InputError unless `folder` is new or empty.
Strings write_base_project(const fs::path& folder, const std::string& name, int64_t ranks);

}  // namespace asctune::mc2
