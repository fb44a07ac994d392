// Changes to a project's text, and their diff.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace asctune {

/// Contents by path, relative to the project.
using Sources = std::map<std::string, std::string>;

struct Edit {
    std::string file;
    size_t offset = 0;
    size_t length = 0;
    std::string text;
};

/// The files that the edits change. Of two edits at one place, the first counts. New text takes the file's line
/// endings and encoding.
Sources apply_edits(const Sources& sources, std::vector<Edit> edits);

/// A unified diff that `git apply` and `patch -p1` take in the project's folder.
std::string unified_diff(const Sources& before, const Sources& changed);

}  // namespace asctune
