// The C library's calls that take a path. Each tells the watch, and goes on to the library.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/types.h>

#include <cstring>

#include "toolkit/hooks/watch.h"

namespace {

using asctune::hooks::Access;
using asctune::hooks::note;
using asctune::hooks::unshare;

bool look(int folder, const char* path, Access access = Access::file) {
    note(access, folder, path);
    return true;
}

bool prepare(int folder, const char* path, int flags) {
    const bool is_emptied = (flags & O_TRUNC) != 0;
    if ((flags & O_ACCMODE) != O_WRONLY && !is_emptied) look(folder, path);
    return (flags & O_ACCMODE) == O_RDONLY || unshare(folder, path, !is_emptied);
}

bool prepare(const char* path, const char* mode) {
    const int access = std::strchr(mode, '+') != nullptr ? O_RDWR : mode[0] == 'r' ? O_RDONLY : O_WRONLY;
    return prepare(AT_FDCWD, path, access | (mode[0] == 'w' ? O_TRUNC : 0));
}

template <typename Result>
constexpr Result kFailure = -1;
template <>
constexpr void* kFailure<void*> = nullptr;

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses, *-identifier-naming, *-reserved-identifier)

// The label gives the symbol its name, without a clash with the library's own declaration.
#define ASCTUNE_HOOK(Result, name, parameters, arguments, before)                            \
    extern "C" Result hook_##name parameters __asm__(#name);                                 \
    Result hook_##name parameters {                                                          \
        using Next = Result(*) parameters;                                                   \
        static Next function = nullptr;                                                      \
        if (function == nullptr) function = reinterpret_cast<Next>(dlsym(RTLD_NEXT, #name)); \
        return (before) ? function arguments : kFailure<Result>;                             \
    }
#define ASCTUNE_HOOKS(Result, name, ...) \
    ASCTUNE_HOOK(Result, name, __VA_ARGS__) ASCTUNE_HOOK(Result, name##64, __VA_ARGS__)

ASCTUNE_HOOKS(int, open, (const char* path, int flags, mode_t mode), (path, flags, mode),
              prepare(AT_FDCWD, path, flags))
ASCTUNE_HOOKS(int, openat, (int at, const char* path, int flags, mode_t mode), (at, path, flags, mode),
              prepare(at, path, flags))
ASCTUNE_HOOK(int, __open_2, (const char* path, int flags), (path, flags), prepare(AT_FDCWD, path, flags))
ASCTUNE_HOOK(int, __open64_2, (const char* path, int flags), (path, flags), prepare(AT_FDCWD, path, flags))
ASCTUNE_HOOK(int, __openat_2, (int at, const char* path, int flags), (at, path, flags), prepare(at, path, flags))
ASCTUNE_HOOK(int, __openat64_2, (int at, const char* path, int flags), (at, path, flags), prepare(at, path, flags))
ASCTUNE_HOOKS(int, creat, (const char* path, mode_t mode), (path, mode), unshare(AT_FDCWD, path, false))
ASCTUNE_HOOKS(int, truncate, (const char* path, off_t length), (path, length), unshare(AT_FDCWD, path, true))
ASCTUNE_HOOKS(void*, fopen, (const char* path, const char* mode), (path, mode), prepare(path, mode))
ASCTUNE_HOOKS(void*, freopen, (const char* path, const char* mode, void* file), (path, mode, file), prepare(path, mode))
ASCTUNE_HOOK(void*, opendir, (const char* path), (path), look(AT_FDCWD, path, Access::listing))
ASCTUNE_HOOK(void*, fdopendir, (int folder), (folder), look(folder, ".", Access::listing))
ASCTUNE_HOOKS(int, stat, (const char* path, void* status), (path, status), look(AT_FDCWD, path))
ASCTUNE_HOOKS(int, lstat, (const char* path, void* status), (path, status), look(AT_FDCWD, path))
ASCTUNE_HOOKS(int, fstatat, (int at, const char* path, void* status, int flags), (at, path, status, flags),
              look(at, path))
ASCTUNE_HOOK(int, statx, (int at, const char* path, int flags, unsigned mask, void* status),
             (at, path, flags, mask, status), look(at, path))
ASCTUNE_HOOK(int, access, (const char* path, int mode), (path, mode), look(AT_FDCWD, path))
ASCTUNE_HOOK(int, faccessat, (int at, const char* path, int mode, int flags), (at, path, mode, flags), look(at, path))

// Programs that were built for a C library before 2.33, as conda's are, call these in place of stat.
extern "C" int __xstat(int /*version*/, const char* path, void* status) { return hook_stat(path, status); }
extern "C" int __xstat64(int /*version*/, const char* path, void* status) { return hook_stat64(path, status); }

// NOLINTEND(bugprone-macro-parentheses, *-identifier-naming, *-reserved-identifier)
