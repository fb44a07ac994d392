#include "src/optimise/rewrites/editing/folding.h"

#include "src/optimise/rewrites/analysis/reductions.h"

namespace asctune {

std::string declare_folded_reduction(Editor& editor, const Node& user, const std::string& kind) {
    const std::string name = editor.function("folded reduce " + lower(kind));
    editor.at_file_level(user, "folded_reduction.h.in",
                         {{"name", name}, {"reduce", "Reduce" + kind}, {"combine", combining_call(kind)}});
    return name;
}

}  // namespace asctune
