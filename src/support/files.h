// Reading and writing whole files, scratch folders, and the places that asctune knows.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace asctune {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path);
/// Makes the parent folders, and replaces the file in one step, so that a kill leaves no half of it.
void write_file(const fs::path& path, std::string_view content);
/// Makes the parent folders, replaces `to` in one step, and keeps the permissions, with the owner's right to write.
void copy_file_to(const fs::path& from, const fs::path& to);
/// Gives `from` the further name `to`, which is new, or copies it where the file system has no hard links.
void link_file_to(const fs::path& from, const fs::path& to);
/// As `digest` of the content, which need not fit in memory.
std::string digest_of_file(const fs::path& path);
/// Throws InputError if `output`, of a command that failed, tells of a full disk. That is no fault of the operator.
void blame_full_disk(std::string_view output);
[[nodiscard]] bool is_inside(const fs::path& path, const fs::path& folder);

std::string environment_variable(const char* name);
/// The variables of our environment that a script or source names, as in `$X`, `$ENV{X}` or `getenv("X")`.
std::map<std::string, std::string> variables_named_in(std::string_view text);
fs::path cache_folder();
/// The stand-in toolkit that belongs to this program.
fs::path toolkit_folder();

/// A private folder that is removed with this object.
class ScratchFolder {
public:
    explicit ScratchFolder(const fs::path& parent = fs::temp_directory_path());
    ~ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    [[nodiscard]] const fs::path& path() const { return path_; }
    /// How the paths of this process's folders in `parent` begin.
    static std::string prefix(const fs::path& parent = fs::temp_directory_path());

private:
    fs::path path_;
};

}  // namespace asctune
