// Objects and precompiled headers from earlier builds. Any number of processes may share the folder.
#pragma once

#include <optional>

#include "toolkit/driver/system.h"

namespace asctune::driver {

/// What one run of clang made.
struct Artifact {
    fs::path file;  ///< Empty if clang failed.
    std::string diagnostics;
    std::map<std::string, std::string> headers;  ///< The stamp of each file that it read and the key does not cover.
};

/// ASCTUNE_CACHE_DIR, else asctune under XDG_CACHE_HOME or ~/.cache.
fs::path cache_root();
/// Where an entry of this name goes in a folder that prune_entries keeps small.
fs::path entry_path(const fs::path& folder, const std::string& name);
/// From time to time, removes the entries that were used longest ago, down to the size limit. Returns whether it
/// looked.
bool prune_entries(const fs::path& folder);

class Cache {
public:
    Cache();

    /// Nothing if the entry is absent, or one of its headers has changed.
    [[nodiscard]] std::optional<Artifact> find(const std::string& key) const;
    /// Moves the artifact's file, which lies in a scratch folder of this cache, to its lasting place.
    [[nodiscard]] Artifact store(const std::string& key, Artifact artifact) const;
    /// Lets one process make a costly entry while the others wait for it.
    [[nodiscard]] FileLock lock(const std::string& key) const;
    [[nodiscard]] ScratchFolder scratch() const;

    /// Removes the entries that were used longest ago, down to the size limit, and what killed builds left behind.
    void prune() const;

private:
    [[nodiscard]] fs::path path_of(const std::string& name) const;

    fs::path folder_;
};

}  // namespace asctune::driver
