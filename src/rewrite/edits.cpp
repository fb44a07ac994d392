#include "src/rewrite/edits.h"

#include <algorithm>

#include "src/support/error.h"
#include "src/support/process.h"

namespace asctune {

Sources apply_edits(const Sources& sources, std::vector<Edit> edits) {
    const auto place = [](const Edit& edit) { return std::tie(edit.offset, edit.file); };
    std::ranges::stable_sort(edits, std::greater(), place);
    edits.erase(std::ranges::unique(edits, {}, place).begin(), edits.end());
    const auto before = [&](const std::string& file) { return sources.contains(file) ? sources.at(file) : ""; };
    Sources changed;
    for (const Edit& edit : edits) {
        changed.try_emplace(edit.file, before(edit.file)).first->second.replace(edit.offset, edit.length, edit.text);
    }
    std::erase_if(changed, [&](const auto& file) { return file.second == before(file.first); });
    return changed;
}

std::string unified_diff(const Sources& before, const Sources& changed) {
    const ScratchFolder scratch;
    std::string diff;
    for (const auto& [file, text] : changed) {
        const bool is_new = !before.contains(file);
        write_file(scratch.path() / "old", is_new ? "" : before.at(file));
        write_file(scratch.path() / "new", text);
        const Exit exit =
            run_command({.arguments = {"diff", "-u", "--text", "--label", is_new ? "/dev/null" : "a/" + file, "--label",
                                       "b/" + file, "old", "new"},
                         .folder = scratch.path()});
        if (exit.code > 1) throw InputError("diff {}", exit.describe());
        diff += exit.output;
    }
    return diff;
}

}  // namespace asctune
