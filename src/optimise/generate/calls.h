// The C++ that launches what was recognised, and the file that such code goes in.
#pragma once

#include "src/optimise/generate/binding.h"
#include "src/optimise/generate/catalogue.h"
#include "src/optimise/generate/print/library.h"

namespace asctune {

using TextByName = std::map<std::string, std::string>;

/// Statements that return true once they have launched. Empty if the generator has nothing fast for the branch.
/// `arguments` and `types` are the code for the graph's tensors and symbols.
std::string launch_code(const Branch& branch, const TextByName& arguments, const TextByName& types,
                        const npu::Chip& chip, generator::Library& library);

/// The dispatch file, which includes `headers` and holds `code`, and the shelf's files that it needs.
Sources shelf_sources(Strings headers, const std::string& code, const std::string& purpose, const npu::Chip& chip);

}  // namespace asctune
