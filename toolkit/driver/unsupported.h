// Tells a call that asctune lacks from a mistake in the program.
#pragma once

#include <string>
#include <vector>

#include "npu/record/record.h"

namespace asctune::driver {

/// One finding for each name or header that clang missed in `diagnostics` and that the vendor documents.
/// `documented` holds those names between white space. One that ends in `*` is a prefix.
std::vector<npu::Finding> find_unsupported(const std::string& diagnostics, const std::string& documented);

}  // namespace asctune::driver
