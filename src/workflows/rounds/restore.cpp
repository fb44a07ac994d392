#include "src/workflows/rounds/restore.h"

#include "src/source/file_kinds.h"
#include "src/support/error.h"

namespace asctune {
namespace {

/// Each file of the round's project, and where the log keeps it.
std::map<fs::path, fs::path> kept_files(const RoundLog& log, const Round& round) {
    std::map<fs::path, fs::path> kept;
    for (const fs::path& file : files_under(log.contract_folder())) kept[file] = log.contract_folder() / file;
    for (const auto& [file, text] : log.source_of(round)) kept[file] = log.folder_of(round.number) / "source" / file;
    return kept;
}

}  // namespace

Rollback roll_back(const RoundLog& log, const Round& round, const fs::path& root) {
    std::map<fs::path, fs::path> restored = kept_files(log, round);
    // The folder's own configuration may be what the user wants to be rid of.
    const auto kept_config = restored.find(kConfigFile);
    const Config config =
        kept_config == restored.end() ? Config{} : parse_config(read_file(kept_config->second), kept_config->second);
    std::set<fs::path> displaced;
    for (const fs::path& file : take_snapshot(root).files) {
        const bool would_count = role_of(file, config) == FileRole::editable || is_build_file(file);
        if (would_count && is_inside(file, ".") && !restored.contains(file)) displaced.insert(file);
    }
    std::erase_if(restored, [&](const auto& entry) {
        if (!fs::exists(root / entry.first)) return false;
        if (digest_of_file(root / entry.first) == digest_of_file(entry.second)) return true;
        displaced.insert(entry.first);
        return false;
    });

    std::set<std::string> outside;
    const auto leaves_project = [&](const fs::path& file) {
        if (is_inside(fs::weakly_canonical(root / file), root) &&
            is_inside(fs::weakly_canonical((root / file).parent_path()), root))
            return false;
        outside.insert(file);
        return true;
    };
    std::erase_if(displaced, leaves_project);
    std::erase_if(restored, [&](const auto& entry) { return leaves_project(entry.first); });

    fs::path attic;
    for (size_t n = 1; attic.empty() || fs::exists(attic); ++n)
        attic = log.out() / fmt::format("rounds/replaced-{}", n);
    for (const fs::path& file : displaced) copy_file_to(root / file, attic / file);
    for (const fs::path& file : displaced) {
        if (!restored.contains(file)) fs::remove(root / file);
    }
    for (const auto& [file, from] : restored) {
        copy_file_to(from, fs::weakly_canonical(root / file));
        if (displaced.contains(file)) fs::permissions(root / file, fs::status(attic / file).permissions());
    }
    return {displaced.empty() ? std::nullopt : std::optional(attic), {outside.begin(), outside.end()}};
}

void export_round(const RoundLog& log, const Round& round, const fs::path& folder) {
    if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder)))
        throw InputError("--export {} exists already; give a new or empty folder", folder.string());
    for (const auto& [file, from] : kept_files(log, round)) copy_file_to(from, folder / file);
    if (const fs::path cases = log.series.options.cases; !cases.empty()) copy_file_to(cases, folder / kCasesFile);
}

}  // namespace asctune
