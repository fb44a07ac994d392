// CANN-Bench's cases.yaml.
#pragma once

#include "src/project/cases/case.h"
#include "src/support/files.h"
#include "src/support/text.h"

namespace asctune {

std::vector<Case> read_cases_yaml(const fs::path& path, const Strings& input_names);

}  // namespace asctune
