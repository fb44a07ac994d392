// Files are opened by system calls here, as the C library's functions would lead back to the hooks.
#include "toolkit/hooks/watch.h"

#include <fcntl.h>
#include <link.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace asctune::hooks {
namespace {

using Path = std::array<char, 2 * PATH_MAX>;

int open_directly(int folder, const char* path, int flags, mode_t mode = 0) {
    return static_cast<int>(syscall(SYS_openat, folder, path, flags | O_CLOEXEC, mode));
}

/// Returns the length, which is 0 on failure.
size_t path_of(int descriptor, char* path) {
    if (descriptor == AT_FDCWD) return getcwd(path, PATH_MAX) != nullptr ? std::strlen(path) : 0;
    std::array<char, 32> link{};
    std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", descriptor);
    const ssize_t length = readlink(link.data(), path, PATH_MAX);
    return length > 0 ? length : 0;
}

/// Far above the descriptors that programs count on, so that none takes its place once it is closed.
int open_log() {
    constexpr int kLowest = 700;
    const char* name = std::getenv(kLogVariable);
    const int low = name == nullptr ? -1 : open_directly(AT_FDCWD, name, O_WRONLY | O_APPEND);
    if (low < 0) return -1;
    const int high = fcntl(low, F_DUPFD_CLOEXEC, kLowest);
    if (high < 0) return low;
    close(low);
    return high;
}

void append(const char* entry, size_t length) {
    static constinit std::atomic<int> log = -1;
    if (log >= 0 && write(log, entry, length) >= 0) return;
    log = open_log();
    if (log >= 0 && write(log, entry, length) < 0) log = -1;
}

bool copy_content(int to, const char* path) {
    constexpr size_t kChunk = size_t{1} << 30;
    const int from = open_directly(AT_FDCWD, path, O_RDONLY);
    ssize_t sent = from < 0 ? -1 : 1;
    while (sent > 0) sent = sendfile(to, from, nullptr, kChunk);
    if (from >= 0) close(from);
    return sent == 0;
}

/// The loader opens the program and its libraries without the C library.
[[gnu::constructor, gnu::destructor]] void note_program() {
    static constinit size_t noted = 0;
    Path program{};
    if (noted == 0 && readlink("/proc/self/exe", program.data(), PATH_MAX) > 0)
        note(Access::file, AT_FDCWD, program.data());
    size_t seen = 0;
    dl_iterate_phdr(
        [](dl_phdr_info* image, size_t, void* count) {
            const bool is_new = ++*static_cast<size_t*>(count) > noted;
            if (is_new && std::strchr(image->dlpi_name, '/') != nullptr) note(Access::file, AT_FDCWD, image->dlpi_name);
            return 0;
        },
        &seen);
    noted = seen;
}

}  // namespace

void note(Access access, int folder, const char* path) {
    const size_t length = path == nullptr ? 0 : std::strlen(path);
    if (length == 0 || length > PATH_MAX - 3) return;
    const int cause = errno;
    Path entry;  // NOLINT(*-member-init): only what is filled is sent.
    entry[0] = static_cast<char>(access);
    size_t end = 1;
    if (path[0] != '/') {
        end += path_of(folder, &entry[end]);
        entry[end++] = '/';
    }
    std::memcpy(&entry[end], path, length + 1);
    append(entry.data(), end + length + 1);
    errno = cause;
}

bool unshare(int folder, const char* path, bool keeps_content) {
    const int cause = errno;
    const char* prefix = std::getenv(kPrivateVariable);
    const int file = prefix == nullptr ? -1 : open_directly(folder, path, O_PATH);
    struct stat status{};
    Path name{};
    const bool is_shared = file >= 0 && fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink > 1 &&
                           path_of(file, name.data()) > 0 &&
                           std::strncmp(name.data(), prefix, std::strlen(prefix)) == 0;
    if (file >= 0) close(file);
    errno = cause;
    if (!is_shared) return true;
    Path own{};
    std::snprintf(own.data(), own.size(), "%s.%d.own", name.data(), gettid());
    const int copy = open_directly(AT_FDCWD, own.data(), O_WRONLY | O_CREAT | O_EXCL, status.st_mode & ACCESSPERMS);
    if (copy < 0) return false;
    const bool done = (!keeps_content || copy_content(copy, name.data())) && std::rename(own.data(), name.data()) == 0;
    close(copy);
    return done;
}

}  // namespace asctune::hooks
