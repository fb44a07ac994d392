// The {placeholders} that map a case to a command line.
#pragma once

#include <set>

#include "src/project/cases/case.h"
#include "src/support/files.h"
#include "src/support/text.h"

namespace asctune {

struct Bindings {
    const Case* test_case = nullptr;
    fs::path executable;
    fs::path input_folder;
    fs::path output_folder;

    [[nodiscard]] fs::path input(size_t index) const { return input_folder / fmt::format("in{}.bin", index); }
    [[nodiscard]] fs::path output(size_t index) const { return output_folder / fmt::format("out{}.bin", index); }
};

/// Throws InputError for a placeholder that is unknown or that the case cannot fill. `{{` and `}}` are braces.
std::string expand(const std::string& text, const Bindings& bindings);
Strings expand(const Strings& texts, const Bindings& bindings);

/// Each N for which {<kind>N...} occurs: kind is "in", "out", "dim", ...
std::set<size_t> indices_used(const Strings& texts, std::string_view kind);

}  // namespace asctune
