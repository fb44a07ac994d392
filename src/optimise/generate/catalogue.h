// What the generator recognises, and the shelf of headers that its kernels share. Those are compiled into the program.
#pragma once

#include "src/source/edits.h"
#include "src/source/file_kinds.h"
#include "src/support/text.h"

namespace asctune {

struct ShelfTemplate {
    std::string name;
    Phrase summary;
    Strings arguments;
};

const std::vector<ShelfTemplate>& shelf_templates();
/// Null if there is none.
const ShelfTemplate* shelf_template(std::string_view name);
std::string shelf_file(const std::string& name);
/// These files of the shelf and all that they include, by their names.
Sources shelf_files(const Strings& headers);
/// The headers that a template's kernels may include, on either chip.
Strings headers_of(const ShelfTemplate& entry);

/// The constants of the file that calls a template, and the values that are worth trying. The first is the default.
const std::map<std::string, std::vector<int64_t>>& shelf_knobs();

/// Includes the shelf's guards.h and platform.h wherever the files use them, and adds those two if so.
void include_host_headers(Sources& files);

}  // namespace asctune
