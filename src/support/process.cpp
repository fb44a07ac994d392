#include "src/support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <future>

#include "src/support/interrupt.h"

namespace asctune {
namespace {

using Clock = std::chrono::steady_clock;
constexpr int kNotStarted = 127;
constexpr int kSignalBase = 128;

/// An anonymous file that takes a child's output, so that the child never waits for a reader.
class OutputFile {
public:
    OutputFile() = default;
    ~OutputFile() { close(descriptor_); }
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    [[nodiscard]] int descriptor() const { return descriptor_; }
    [[nodiscard]] off_t size() const { return lseek(descriptor_, 0, SEEK_END); }
    [[nodiscard]] std::string text() const {
        constexpr off_t kKept = 1 << 19;
        if (size() <= 2 * kKept) return part(0, size());
        return part(0, kKept) + "\n[...]\n" + part(size() - kKept, kKept);
    }

    /// The end of what was written since the last call.
    std::string news() {
        constexpr off_t kKept = 1 << 12;
        const off_t end = size();
        const off_t from = std::max(std::exchange(seen_, end), end - kKept);
        return part(from, end - from);
    }

private:
    [[nodiscard]] std::string part(off_t offset, off_t length) const {
        std::string bytes(length, '\0');
        bytes.resize(std::max<ssize_t>(0, pread(descriptor_, bytes.data(), bytes.size(), offset)));
        return bytes;
    }

    int descriptor_ = memfd_create("output", MFD_CLOEXEC);
    off_t seen_ = 0;
};

Strings environment_entries(Environment environment) {
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        const size_t equals = text.find('=');
        environment.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
    Strings entries;
    for (const auto& [name, value] : environment) entries.push_back(fmt::format("{}={}", name, value));
    return entries;
}

std::vector<char*> pointers_to(Strings& strings) {
    std::vector<char*> pointers(strings.size() + 1);
    std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
    return pointers;
}

/// Returns 0 or the reason for the failure.
int spawn(const Command& command, const OutputFile& output, pid_t& child) {
    const auto program = find_program(command.arguments.front(), command.environment);
    if (!program) return ENOENT;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    if (!command.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
    if (!command.pass_through) {
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDERR_FILENO);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    }
    Strings arguments = command.arguments;
    Strings entries = environment_entries(command.environment);
    const int error = posix_spawn(&child, program->c_str(), &actions, &attributes, pointers_to(arguments).data(),
                                  pointers_to(entries).data());
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

}  // namespace

std::string Exit::describe() const {
    constexpr size_t kShown = 3000;
    std::string text = timed_out     ? fmt::format("did not finish within {:.0f} s", seconds)
                       : signal != 0 ? fmt::format("crashed ({})", strsignal(signal))
                                     : fmt::format("exited with status {}", code);
    const std::string shown = trim(output.size() <= 2 * kShown ? output
                                                               : output.substr(0, kShown) + "\n[...]\n" +
                                                                     output.substr(output.size() - kShown));
    return shown.empty() ? text : text + "\n" + shown;
}

Exit run_command(const Command& command) {
    constexpr off_t kMostOutputBytes = off_t{1} << 30;
    throw_if_interrupted();
    OutputFile output;
    pid_t child = 0;
    if (const int error = spawn(command, output, child); error != 0) {
        return {.code = kNotStarted, .output = fmt::format("{}: {}", command.arguments.front(), std::strerror(error))};
    }
    // The child stays a zombie until its group is killed, so that its id cannot pass to another process.
    auto ended = std::async(std::launch::async, [child] {
        siginfo_t info;
        waitid(P_PID, child, &info, WEXITED | WNOWAIT);
    });
    const auto start = Clock::now();
    Exit exit;
    for (bool done = false; !done && !exit.timed_out && !interrupt_requested() && output.size() < kMostOutputBytes;) {
        done = ended.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
        exit.seconds = std::chrono::duration<double>(Clock::now() - start).count();
        exit.timed_out = !done && command.timeout_s > 0 && exit.seconds > command.timeout_s;
        if (!done && command.watch && !command.watch(output.news())) break;
    }
    if (command.watch) {
        // It gets the time to end what it started, in groups of their own.
        kill(child, SIGTERM);
        ended.wait_for(std::chrono::seconds(5));
    }
    kill(command.pass_through ? child : -child, SIGKILL);
    ended.wait();
    int status = 0;
    waitpid(child, &status, 0);
    throw_if_interrupted();
    exit.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    exit.code = exit.signal != 0 ? kSignalBase + exit.signal : WEXITSTATUS(status);
    exit.output = output.text();
    return exit;
}

std::optional<fs::path> find_program(const std::string& name, const Environment& environment) {
    if (contains(name, "/")) return name;
    const auto own = environment.find("PATH");
    for (const fs::path folder : split(own != environment.end() ? own->second : environment_variable("PATH"), ":")) {
        const fs::path program = folder / name;
        if (access(program.c_str(), X_OK) == 0 && !fs::is_directory(program)) return fs::absolute(program);
    }
    return std::nullopt;
}

}  // namespace asctune
