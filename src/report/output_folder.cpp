#include "src/report/output_folder.h"

#include <cstring>
#include <fstream>

#include "src/project/file_kinds.h"
#include "src/support/error.h"
#include "src/support/text.h"

namespace asctune {
namespace {

constexpr std::string_view kManifestHeader = "asctune output, format 1\n";

}  // namespace

OutputFolder::OutputFolder(const fs::path& path, const fs::path& project_root)
    : path_(fs::weakly_canonical(fs::absolute(path))), project_root_(project_root) {
    if (path_ == project_root || path_ == project_root / "")
        throw InputError("--out {} is the project itself; choose another folder", path.string());
    if (fs::exists(path_) && !fs::is_directory(path_))
        throw InputError("--out {} is a file; choose a folder", path.string());
    const fs::path manifest = path_ / kManifestFile;
    if (!fs::exists(manifest)) write_file(manifest, kManifestHeader);
    const std::string text = read_file(manifest);
    if (!text.starts_with(kManifestHeader)) {
        throw InputError("{} is from another version of asctune; choose another --out", path.string());
    }
    for (const std::string& line : split(text.substr(kManifestHeader.size()), "\n")) {
        const size_t space = line.find(' ');
        if (space != std::string::npos && is_inside(path_ / line.substr(space + 1), path_)) {
            digests_.emplace(line.substr(space + 1), line.substr(0, space));
        }
    }
}

bool OutputFolder::is_ours(const std::string& file) const {
    const auto [first, end] = digests_.equal_range(file);
    if (first == end || !fs::is_regular_file(fs::symlink_status(path_ / file))) return false;
    const std::string present = digest(read_file(path_ / file));
    return std::any_of(first, end, [&](const auto& entry) { return entry.second == present; });
}

bool OutputFolder::is_in_project(const std::string& file) const {
    return !is_inside(path_, project_root_) && is_inside(path_ / file, project_root_);
}

void OutputFolder::require_free(const std::string& file) const {
    if (is_in_project(file)) {
        throw InputError("the project lies among the results in {}, and would be overwritten; choose another --out",
                         path_.string());
    }
    if (fs::exists(fs::symlink_status(path_ / file)) && !is_ours(file)) {
        throw InputError(
            "{} was made or changed by someone else, so asctune leaves it alone; move it, or choose another --out",
            (path_ / file).string());
    }
}

void OutputFolder::require_untouched(const std::string& prefix) const {
    if (!fs::is_directory(path_ / prefix)) require_free(prefix);
    for (const auto& [file, content] : digests_) {
        if (file.starts_with(prefix)) require_free(file);
    }
}

void OutputFolder::write(const fs::path& file, std::string_view content) {
    const std::string name = file.lexically_normal();
    require_free(name);
    const std::string sum = digest(content);
    const auto [first, end] = digests_.equal_range(name);
    // The entry goes first, and beside the old one: wherever a kill falls, the file is still known as ours.
    if (std::none_of(first, end, [&](const auto& entry) { return entry.second == sum; })) {
        // Its line break leads, so that it cannot join an entry that a full disk has cut short.
        std::ofstream manifest(path_ / kManifestFile, std::ios::app);
        if (!(manifest << '\n' << sum << ' ' << name << std::flush))
            throw InputError("{}: cannot write it: {}", (path_ / kManifestFile).string(), std::strerror(errno));
        digests_.emplace(name, sum);
    }
    write_file(path_ / name, content);
    written_.insert(name);
}

void OutputFolder::remove_stale(const std::string& prefix) {
    std::error_code not_empty;
    for (const auto& [file, content] : digests_) {
        if (!file.starts_with(prefix) || written_.contains(file) || is_in_project(file) || !is_ours(file)) continue;
        for (fs::path part = file; !part.empty() && fs::remove(path_ / part, not_empty);) part = part.parent_path();
    }
}

}  // namespace asctune
