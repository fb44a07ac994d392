#include "src/project/copies.h"

#include "src/support/error.h"
#include "src/support/interrupt.h"

namespace asctune {
namespace {

void link_tree(const fs::path& from, const fs::path& to, bool links_all) {
    throw_if_interrupted();
    fs::create_directories(to);
    for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
        const fs::path target = to / entry.path().filename();
        if (entry.is_symlink()) {
            fs::copy_symlink(entry, target);
        } else if (entry.is_directory()) {
            link_tree(entry, target, links_all);
        } else if (links_all || entry.hard_link_count() > 1) {
            link_file_to(entry, target);
        } else {
            fs::copy(entry, target);
        }
    }
}

}  // namespace

fs::path Copies::make(const fs::path& base, const Sources& changed) const {
    if (!snapshot_.is_large()) return snapshot_.copy_under(base, changed);
    std::call_once(filled_, [&] {
        const fs::path root = snapshot_.copy_under(pool_, {});
        // In the past, so that a write shows however coarse the clock is.
        const auto made = fs::file_time_type::clock::now() - std::chrono::minutes(1);
        for (const fs::path& file : snapshot_.files) {
            fs::last_write_time(root / file, made);
            times_[file] = fs::last_write_time(root / file);
        }
    });
    link_tree(pool_, base, true);
    fs::path root = snapshot_.root_under(base);
    for (const auto& [file, text] : changed) write_file(root / file, text);
    return root;
}

void Copies::duplicate(const fs::path& from, const fs::path& to) const {
    if (snapshot_.is_large()) return link_tree(from, to, false);
    fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
}

void Copies::require_intact() const {
    for (const auto& [file, time] : times_) {
        if (fs::last_write_time(snapshot_.root_under(pool_) / file) == time) continue;
        throw InputError(
            "a command changed its copy of {}, which all cases share in a project of this size; link that program "
            "dynamically, or take the file out of the project",
            (snapshot_.root / file).string());
    }
}

}  // namespace asctune
