// The folder of a command's results. asctune replaces and removes only what it wrote there itself.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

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
    /// As `write`. With `shares`, this run's copies of one file are hard links to each other, though never to `from`.
    void copy(const fs::path& file, const fs::path& from, bool shares);
    /// What `changes` writes and removes takes effect only once it has all succeeded.
    void all_at_once(const std::function<void()>& changes);
    /// Removes what earlier runs wrote under `prefix` and this run did not.
    void remove_stale(const std::string& prefix);

private:
    [[nodiscard]] bool is_ours(const std::string& file) const;
    [[nodiscard]] bool is_in_project(const std::string& file) const;
    void require_free(const std::string& file) const;
    /// Lists the file as ours, and returns where its content goes.
    fs::path claim(const std::string& name, const std::string& sum);

    struct Pending {
        fs::path folder;
        std::vector<std::string> files;
        std::vector<std::string> stale_prefixes;
    };
    struct Copy {
        fs::path place;
        std::string sum;
    };

    fs::path path_;
    fs::path project_root_;
    std::multimap<std::string, std::string> digests_;  ///< Of each file, as asctune wrote it.
    std::set<std::string> written_;
    std::optional<Pending> pending_;
    std::map<fs::path, Copy> shared_;  ///< By the original.
};

}  // namespace asctune
