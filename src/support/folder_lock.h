// One command at a time in a folder of results.
#pragma once

#include "src/support/files.h"
#include "src/support/progress.h"

namespace asctune {

/// Waits until no other process holds the lock of `file`, and says so once. The system releases it when a process dies.
class FolderLock {
public:
    FolderLock(const fs::path& file, const std::string& waiting, Progress& progress);
    ~FolderLock();
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;

private:
    int descriptor_;
};

}  // namespace asctune
