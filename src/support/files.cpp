#include "src/support/files.h"

#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>

#include "src/support/error.h"
#include "toolkit/driver/cache.h"

namespace asctune {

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
    const fs::path partial = is_stream ? path : fs::path(fmt::format("{}.{}.partial", path.string(), gettid()));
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

bool is_inside(const fs::path& path, const fs::path& folder) {
    const fs::path relative = path.lexically_normal().lexically_relative(folder);
    return !relative.empty() && *relative.begin() != "..";
}

std::string environment_variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

fs::path cache_folder() { return driver::cache_root(); }

fs::path toolkit_folder() { return fs::canonical("/proc/self/exe").parent_path().parent_path() / "lib/asctune"; }

ScratchFolder::ScratchFolder(const fs::path& parent) {
    std::string name = parent / "asctune-XXXXXX";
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
