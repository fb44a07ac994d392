// S5_mapping_spec.md: the structured mapping in prose. Its headings are fixed, and Chinese.
#pragma once

#include "src/workflows/whitebox/design.h"

namespace asctune::whitebox {

std::string mapping_spec(const Design& design, Language language);

}  // namespace asctune::whitebox
