#include "src/support/files.h"

#include <unistd.h>
#include <xxhash.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <set>

#include "src/support/error.h"
#include "src/support/text.h"
#include "toolkit/driver/cache.h"

namespace asctune {
namespace {

std::string own_name() { return fmt::format("asctune-{}-", getpid()); }

fs::path partial_name(const fs::path& path) { return fmt::format("{}.{}.partial", path.string(), gettid()); }

}  // namespace

std::string read_file(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file || !fs::is_regular_file(path)) {
        throw InputError("{}: cannot read it: {}", path.string(), file ? "not a regular file" : std::strerror(errno));
    }
    std::string content(fs::file_size(path), '\0');
    file.read(content.data(), static_cast<std::streamsize>(content.size()));
    return content;
}

void write_file(const fs::path& path, std::string_view content) {
    const bool is_stream = fs::is_symlink(path) || fs::is_other(path);  // Such as /dev/stdout.
    const fs::path partial = is_stream ? path : partial_name(path);
    fs::create_directories(fs::absolute(path).parent_path());
    std::ofstream file(partial, std::ios::binary);
    file.write(content.data(), static_cast<std::streamsize>(content.size()));
    file.close();
    if (!file) {
        const int cause = errno;
        if (!is_stream) unlink(partial.c_str());
        throw InputError("{}: cannot write it: {}", path.string(), std::strerror(cause));
    }
    if (!is_stream) fs::rename(partial, path);
}

void copy_file_to(const fs::path& from, const fs::path& to) {
    const fs::path partial = partial_name(to);
    fs::create_directories(fs::absolute(to).parent_path());
    std::error_code error;
    fs::copy_file(from, partial, fs::copy_options::overwrite_existing, error);
    if (error) {
        unlink(partial.c_str());
        throw InputError("{}: cannot copy it to {}: {}", from.string(), to.string(), error.message());
    }
    fs::permissions(partial, fs::perms::owner_write, fs::perm_options::add);
    fs::rename(partial, to);
}

void link_file_to(const fs::path& from, const fs::path& to) {
    if (link(from.c_str(), to.c_str()) != 0) copy_file_to(from, to);
}

std::string digest_of_file(const fs::path& path) {
    constexpr size_t kBlockBytes = size_t{1} << 20;
    if (!fs::is_regular_file(path) || fs::file_size(path) <= kBlockBytes) return digest(read_file(path));
    std::ifstream file(path, std::ios::binary);
    const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
    XXH3_128bits_reset(state.get());
    for (std::string block(kBlockBytes, '\0'); file.read(block.data(), kBlockBytes).gcount() > 0;)
        XXH3_128bits_update(state.get(), block.data(), file.gcount());
    if (!file.eof()) throw InputError("{}: cannot read it: {}", path.string(), std::strerror(errno));
    const XXH128_hash_t hash = XXH3_128bits_digest(state.get());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

void blame_full_disk(std::string_view output) {
    for (const std::string& line : split(output, "\n")) {
        if (!contains(line, std::strerror(ENOSPC)) && !contains(line, std::strerror(EDQUOT))) continue;
        throw InputError(
            "a disk is full; make room for the cache in {} and for {}, or set ASCTUNE_CACHE_DIR or TMPDIR\n{}",
            cache_folder().string(), fs::temp_directory_path().string(), line);
    }
}

bool is_inside(const fs::path& path, const fs::path& folder) {
    const fs::path relative = path.lexically_normal().lexically_relative(folder);
    return !relative.empty() && *relative.begin() != "..";
}

std::string environment_variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

std::map<std::string, std::string> variables_named_in(std::string_view text) {
    // These differ from shell to shell, and commands get values of their own.
    static const std::set<std::string> kReplaced = {"_", "PWD", "OLDPWD", "SHLVL", "TMPDIR"};
    const auto in_name = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
    std::map<std::string, std::string> variables;
    for (size_t at = 0; at < text.size(); ++at) {
        if (text[at] != '$' && text[at] != '{' && text[at] != '(' && text[at] != '"' && text[at] != '\'') continue;
        const std::string name(text.begin() + at + 1, std::find_if_not(text.begin() + at + 1, text.end(), in_name));
        const char* value = name.empty() ? nullptr : std::getenv(name.c_str());
        if (value != nullptr && !kReplaced.contains(name)) variables[name] = value;
    }
    return variables;
}

fs::path cache_folder() { return driver::cache_root(); }

fs::path toolkit_folder() { return fs::canonical("/proc/self/exe").parent_path().parent_path() / "lib/asctune"; }

std::string ScratchFolder::prefix(const fs::path& parent) { return fs::weakly_canonical(parent) / own_name(); }

ScratchFolder::ScratchFolder(const fs::path& parent) {
    std::string name = parent / (own_name() + "XXXXXX");
    if (mkdtemp(name.data()) == nullptr) {
        throw InputError("{}: cannot make a scratch folder: {}; set TMPDIR", parent.string(), std::strerror(errno));
    }
    path_ = fs::canonical(name);
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

}  // namespace asctune
