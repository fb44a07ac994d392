#include "src/support/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include "src/support/files.h"

namespace asctune {
namespace {

constexpr std::string_view kClearLine = "\r\033[K";

/// Whether control codes are welcome.
bool on_terminal() {
    return isatty(STDERR_FILENO) != 0 && environment_variable("NO_COLOR").empty() &&
           environment_variable("TERM") != "dumb";
}

}  // namespace

void Progress::say(const std::string& line) {
    const std::scoped_lock lock(mutex_);
    if (!silent_) fmt::print(stderr, "{}{}\n", on_terminal() ? kClearLine : "", line);
}

void Progress::count(size_t done, size_t total) {
    constexpr size_t kWidth = 30;
    const std::scoped_lock lock(mutex_);
    if (silent_ || !on_terminal()) return;
    fmt::print(stderr, "{}", kClearLine);
    if (done < total) {
        fmt::print(stderr, "  [{:<{}}] {}/{}", std::string(done * kWidth / total, '#'), kWidth, done, total);
    }
}

}  // namespace asctune
