// A library that the workbench preloads into a project's commands, to see what they do with files.
#pragma once

namespace asctune::hooks {

/// Names a file that takes one entry for each access: an Access, an absolute path and a zero byte.
inline constexpr auto kLogVariable = "ASCTUNE_READ_LOG";
/// How the paths of the workbench's private copies begin. Those copies share files, by hard links.
inline constexpr auto kPrivateVariable = "ASCTUNE_PRIVATE_PREFIX";

enum class Access : char { file = 'f', listing = 'l' };

/// `folder` is a descriptor, as for openat. Both keep errno.
void note(Access access, int folder, const char* path);
/// Gives a private copy its own file in place of a shared one, before it is written. False if that fails.
bool unshare(int folder, const char* path, bool keeps_content);

}  // namespace asctune::hooks
