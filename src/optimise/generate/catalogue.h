// What is on the shelf. The templates themselves are in shelf/, and are compiled into the program.
#pragma once

#include "src/optimise/generate/template_use.h"
#include "src/source/edits.h"

namespace asctune {

struct ShelfTemplate {
    std::string name;
    Phrase summary;
    Strings files;  ///< The first includes the others.
    Strings arguments;
    std::vector<Form> forms;
    std::string operation;  ///< The enumerator of a reduction.
    bool runs_on_2201 = false;
};

const std::vector<ShelfTemplate>& shelf_templates();
/// Null if there is none.
const ShelfTemplate* shelf_template(std::string_view name);
std::string shelf_file(const std::string& name);

/// The constants of the file that calls a template, and the values that are worth trying. The first is the default.
const std::map<std::string, std::vector<int64_t>>& shelf_knobs();

/// Includes the shelf's guards.h and platform.h wherever the files use them, and adds those two if so.
void include_host_headers(Sources& files);

}  // namespace asctune
