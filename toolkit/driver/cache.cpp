#include "toolkit/driver/cache.h"

#include <fcntl.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>
#include <sys/stat.h>

#include <array>

namespace asctune::driver {
namespace {

constexpr uint64_t kLimitBytes = uint64_t{1} << 30;
constexpr std::chrono::minutes kPruneInterval{1};
constexpr std::chrono::hours kLongestBuild{24};

/// Pruning goes by access time, which most file systems do not keep up to date by themselves.
bool mark_used(const fs::path& file) {
    const std::array<timespec, 2> times{{{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}}};
    return ::utimensat(AT_FDCWD, file.c_str(), times.data(), 0) == 0;
}

std::string valid_text(const std::string& text) { return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text); }

}  // namespace

fs::path cache_root() {
    for (const auto& [variable, below] : {std::pair{"ASCTUNE_CACHE_DIR", ""}, std::pair{"XDG_CACHE_HOME", "asctune"},
                                          std::pair{"HOME", ".cache/asctune"}}) {
        const char* value = std::getenv(variable);
        if (value != nullptr && *value != '\0') return fs::absolute(value) / below;
    }
    throw std::runtime_error("there is no home folder for the cache; set ASCTUNE_CACHE_DIR");
}

Cache::Cache() : folder_(cache_root() / "builds") {
    std::error_code error;
    fs::create_directories(folder_ / "scratch", error);
    if (error) {
        throw std::runtime_error("cannot create the build cache " + folder_.string() + ": " + error.message() +
                                 "; set ASCTUNE_CACHE_DIR to a folder that you can write to");
    }
}

std::optional<Artifact> Cache::find(const std::string& key) const {
    const fs::path index = path_of(key + ".json");
    if (!mark_used(index)) return std::nullopt;
    const llvm::json::Value entry = llvm::expectedToOptional(llvm::json::parse(read_file(index))).value_or(nullptr);
    llvm::json::Path::Root errors;
    llvm::json::ObjectMapper fields(entry, errors);
    Artifact artifact;
    std::string name;
    if (!fields || !fields.map("file", name) || !fields.map("diagnostics", artifact.diagnostics) ||
        !fields.map("headers", artifact.headers)) {
        return std::nullopt;
    }
    for (const auto& [header, stamp] : artifact.headers) {
        if (stamp_of(header) != stamp) return std::nullopt;
    }
    artifact.file = path_of(name);
    return mark_used(artifact.file) ? std::optional(artifact) : std::nullopt;
}

Artifact Cache::store(const std::string& key, Artifact artifact) const {
    // The file is named after its headers too, so that an index never leads to a file built from other ones.
    Arguments identity{key};
    llvm::json::Object headers;
    for (const auto& [header, stamp] : artifact.headers) {
        append(identity, {header, stamp});
        headers[valid_text(header)] = stamp;
    }
    const std::string name = hash_of(identity) + artifact.file.extension().string();
    fs::rename(artifact.file, path_of(name));
    artifact.file = path_of(name);

    std::string index;
    llvm::raw_string_ostream(index) << llvm::json::Value(llvm::json::Object{
        {"file", name}, {"diagnostics", valid_text(artifact.diagnostics)}, {"headers", std::move(headers)}});
    write_file(path_of(key + ".json"), index);
    return artifact;
}

FileLock Cache::lock(const std::string& key) const { return FileLock(path_of(key + ".lock")); }

ScratchFolder Cache::scratch() const { return ScratchFolder(folder_ / "scratch"); }

bool prune_entries(const fs::path& folder) {
    llvm::CachePruningPolicy policy;
    policy.Interval = kPruneInterval;
    policy.MaxSizeBytes = kLimitBytes;
    return llvm::pruneCache(folder.string(), policy);
}

/// llvm::pruneCache touches only files with this prefix.
fs::path entry_path(const fs::path& folder, const std::string& name) { return folder / ("llvmcache-" + name); }

void Cache::prune() const {
    if (!prune_entries(folder_)) return;
    std::error_code gone;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_ / "scratch")) {
        const fs::file_time_type written = entry.last_write_time(gone);
        if (!gone && written < fs::file_time_type::clock::now() - kLongestBuild) fs::remove_all(entry, gone);
    }
}

fs::path Cache::path_of(const std::string& name) const { return entry_path(folder_, name); }

}  // namespace asctune::driver
