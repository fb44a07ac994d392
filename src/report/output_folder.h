// The folder of a command's results. asctune replaces and removes only what it wrote there itself.
#pragma once

#include <map>
#include <set>

#include "src/support/files.h"

namespace asctune {

class OutputFolder {
public:
    /// Throws InputError if `path` is the user's project at `project_root`.
    OutputFolder(const fs::path& path, const fs::path& project_root);

    [[nodiscard]] const fs::path& path() const { return path_; }

    /// Throws InputError if someone else made or changed a file whose path starts with `prefix`, among those that
    /// asctune wrote before, or if `prefix` itself is such a file. So a long run need not fail at its end.
    void require_untouched(const std::string& prefix) const;
    /// Throws InputError rather than overwrite such a file.
    void write(const fs::path& file, std::string_view content);
    /// Removes what earlier runs wrote under `prefix` and this run did not.
    void remove_stale(const std::string& prefix);

private:
    [[nodiscard]] bool is_ours(const std::string& file) const;
    [[nodiscard]] bool is_in_project(const std::string& file) const;
    void require_free(const std::string& file) const;

    fs::path path_;
    fs::path project_root_;
    std::multimap<std::string, std::string> digests_;  ///< Of each file, as asctune wrote it.
    std::set<std::string> written_;
};

}  // namespace asctune
