#include "src/support/folder_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>
#include <thread>

#include "src/support/error.h"
#include "src/support/interrupt.h"

namespace asctune {

FolderLock::FolderLock(const fs::path& file, const std::string& waiting, Progress& progress)
    : descriptor_(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
    for (bool told = false; descriptor_ < 0 || flock(descriptor_, LOCK_EX | LOCK_NB) != 0; told = true) {
        if (errno != EWOULDBLOCK) throw InputError("{}: cannot lock it: {}", file.string(), std::strerror(errno));
        if (!told) progress.say(waiting);
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        throw_if_interrupted();
    }
}

FolderLock::~FolderLock() { close(descriptor_); }

}  // namespace asctune
