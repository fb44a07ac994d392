// Private copies of a project. Those of a large one are hard links to a single copy, and never to the user's files.
#pragma once

#include <mutex>

#include "src/project/snapshot.h"

namespace asctune {

/// Commands in a large project's copies need `hooked_environment`, which parts a file from the others when it is
/// written.
class Copies {
public:
    /// `pool` takes the single copy, once it is needed.
    Copies(const Snapshot& snapshot, fs::path pool) : snapshot_(snapshot), pool_(std::move(pool)) {}

    /// As Snapshot::copy_under.
    fs::path make(const fs::path& base, const Sources& changed) const;
    /// Copies a copy, with what commands have added to it.
    void duplicate(const fs::path& from, const fs::path& to) const;
    /// Throws InputError if a command that the hooks do not reach has written to a shared file.
    void require_intact() const;

private:
    const Snapshot& snapshot_;
    fs::path pool_;
    mutable std::once_flag filled_;
    mutable std::map<fs::path, fs::file_time_type> times_;  ///< Of the pool's files, by their paths from its root.
};

}  // namespace asctune
