#include "src/workflows/output_folder.h"

#include <cstring>
#include <fstream>

#include "src/source/file_kinds.h"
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
    const std::string present = digest_of_file(path_ / file);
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

fs::path OutputFolder::claim(const std::string& name, const std::string& sum) {
    require_free(name);
    const auto [first, end] = digests_.equal_range(name);
    // The entry goes first, and beside the old one: wherever a kill falls, the file is still known as ours.
    if (std::none_of(first, end, [&](const auto& entry) { return entry.second == sum; })) {
        // Its line break leads, so that it cannot join an entry that a full disk has cut short.
        std::ofstream manifest(path_ / kManifestFile, std::ios::app);
        if (!(manifest << '\n' << sum << ' ' << name << std::flush))
            throw InputError("{}: cannot write it: {}", (path_ / kManifestFile).string(), std::strerror(errno));
        digests_.emplace(name, sum);
    }
    written_.insert(name);
    if (!pending_) return path_ / name;
    pending_->files.push_back(name);
    return pending_->folder / name;
}

void OutputFolder::write(const fs::path& file, std::string_view content) {
    write_file(claim(file.lexically_normal(), digest(content)), content);
}

void OutputFolder::copy(const fs::path& file, const fs::path& from, bool shares) {
    const std::string name = file.lexically_normal();
    if (written_.contains(name)) return;
    if (const auto twin = shared_.find(from); twin != shared_.end()) {
        const fs::path place = claim(name, twin->second.sum);
        fs::create_directories(place.parent_path());
        fs::remove(place);
        return link_file_to(twin->second.place, place);
    }
    const std::string sum = digest_of_file(from);
    const fs::path place = claim(name, sum);
    copy_file_to(from, place);
    if (shares) shared_[from] = {place, sum};
}

void OutputFolder::all_at_once(const std::function<void()>& changes) {
    // Hidden, so that a folder which a kill leaves behind is not taken for part of a project, and is gone next time.
    const fs::path parent = path_ / ".asctune-unfinished";
    fs::remove_all(parent);
    fs::create_directory(parent);
    Pending done;
    {
        const ScratchFolder folder(parent);
        pending_ = {folder.path()};
        changes();
        done = *std::exchange(pending_, std::nullopt);
        shared_.clear();
        for (const std::string& name : done.files) fs::create_directories((path_ / name).parent_path());
        for (const std::string& name : done.files) {
            if (fs::exists(done.folder / name)) fs::rename(done.folder / name, path_ / name);
        }
    }
    fs::remove(parent);
    for (const std::string& prefix : done.stale_prefixes) remove_stale(prefix);
}

void OutputFolder::remove_stale(const std::string& prefix) {
    if (pending_) return pending_->stale_prefixes.push_back(prefix);
    std::error_code not_empty;
    for (const auto& [file, content] : digests_) {
        if (!file.starts_with(prefix) || written_.contains(file) || is_in_project(file) || !is_ours(file)) continue;
        for (fs::path part = file; !part.empty() && fs::remove(path_ / part, not_empty);) part = part.parent_path();
    }
}

}  // namespace asctune
