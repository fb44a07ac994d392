// The C++ that calls a template, and the file that such calls go in.
#pragma once

#include "npu/chips/chip.h"
#include "src/optimise/generate/formula_code.h"
#include "src/optimise/generate/template_match.h"
#include "src/source/edits.h"

namespace asctune {

inline constexpr auto kDispatchFile = "op_kernel/shelf_dispatch.h";

using TextByName = std::map<std::string, std::string>;

/// One statement. `formula` is an object of the class that formula_code wrote, with `{}` for its template arguments.
std::string template_call(const TemplateMatch& template_match, const TextByName& arguments, const TextByName& types,
                          const std::string& formula);

/// The dispatch file, which holds `code`, and the files of these templates.
Sources shelf_sources(const std::set<std::string>& templates, const std::string& code, const std::string& purpose,
                      const npu::Chip& chip);

}  // namespace asctune
