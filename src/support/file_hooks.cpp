#include "src/support/file_hooks.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <mutex>
#include <unordered_set>

#include "src/support/error.h"
#include "toolkit/hooks/watch.h"

namespace asctune {
namespace {

/// One for the process, as Python interpreters and their modules outlive a workspace.
class Hooks {
public:
    static Hooks& instance() {
        static Hooks hooks;
        return hooks;
    }

    [[nodiscard]] const Environment& environment() const { return environment_; }

    Strings since(size_t& seen) {
        const std::scoped_lock lock(mutex_);
        std::string text(lseek(log_, 0, SEEK_END) - taken_, '\0');
        text.resize(std::max<ssize_t>(0, pread(log_, text.data(), text.size(), taken_)));
        size_t begin = 0;
        for (size_t end = text.find('\0'); end != std::string::npos; begin = end + 1, end = text.find('\0', begin)) {
            if (const auto [entry, is_new] = known_.emplace(text, begin, end - begin); is_new)
                entries_.push_back(*entry);
        }
        taken_ += static_cast<off_t>(begin);
        fallocate(log_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, taken_);
        return {entries_.begin() + static_cast<ptrdiff_t>(std::exchange(seen, entries_.size())), entries_.end()};
    }

private:
    Hooks() {
        // LD_PRELOAD cannot hold a path with a space or a colon, so the library goes by its descriptor.
        const fs::path library = toolkit_folder() / "lib64/libasctune_hooks.so";
        const int descriptor = open(library.c_str(), O_RDONLY | O_CLOEXEC);
        if (descriptor < 0)
            throw InputError("the virtual toolkit is incomplete; run `make`: {}: {}", library.string(),
                             std::strerror(errno));
        const auto name_of = [](int open) { return fmt::format("/proc/{}/fd/{}", getpid(), open); };
        environment_ = {{"LD_PRELOAD", trim(name_of(descriptor) + " " + environment_variable("LD_PRELOAD"))},
                        {hooks::kLogVariable, name_of(log_)},
                        {hooks::kPrivateVariable, ScratchFolder::prefix()},
                        // What a command writes and reads back is no input of it.
                        {"TMPDIR", temporary_.path()},
                        {"PYTHONDONTWRITEBYTECODE", "1"},
                        {"ASAN_OPTIONS", "verify_asan_link_order=0:" + environment_variable("ASAN_OPTIONS")}};
    }

    ScratchFolder temporary_;
    Environment environment_;
    int log_ = memfd_create("reads", MFD_CLOEXEC);
    std::mutex mutex_;
    off_t taken_ = 0;
    std::unordered_set<std::string> known_;
    Strings entries_;
};

}  // namespace

const Environment& hooked_environment() { return Hooks::instance().environment(); }

Strings accesses_since(size_t& seen) { return Hooks::instance().since(seen); }

}  // namespace asctune
