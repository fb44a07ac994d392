#include "src/bench/worker.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/bench/task.h"
#include "src/support/error.h"

namespace asctune {
namespace {

/// Open at both ends, so that neither opening nor writing waits for the other process.
int open_pipe(const fs::path& path) {
    fs::remove(path);
    const int descriptor = mkfifo(path.c_str(), S_IRUSR | S_IWUSR) == 0 ? open(path.c_str(), O_RDWR | O_CLOEXEC) : -1;
    if (descriptor < 0) throw InputError("{}: cannot make a pipe there; set TMPDIR", path.string());
    return descriptor;
}

}  // namespace

Worker::Worker(std::string python, double timeout_s) : python_(std::move(python)), timeout_s_(timeout_s) {}

Worker::~Worker() { stop(); }

void Worker::start() {
    stop();
    write_python_files(folder_.path());
    requests_ = open_pipe(folder_.path() / "requests");
    replies_ = open_pipe(folder_.path() / "replies");
    wanted_ = true;
    process_ = std::async(std::launch::async, [this] {
        return run_command({.arguments = {python_, "-B", "task_worker.py"},
                            .folder = folder_.path(),
                            .environment = {{"OMP_WAIT_POLICY", "PASSIVE"}, {"TORCH_DEVICE_BACKEND_AUTOLOAD", "0"}},
                            .watch = [this](const std::string&) { return wanted_.load(); }});
    });
}

void Worker::stop() {
    wanted_ = false;
    if (process_.valid()) std::exchange(process_, {}).wait();
    for (int* descriptor : {&requests_, &replies_}) {
        if (*descriptor >= 0) close(std::exchange(*descriptor, -1));
    }
}

std::string Worker::await_reply() {
    constexpr int kPollMs = 50;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(timeout_s_);
    pollfd pipe{replies_, POLLIN};
    while (poll(&pipe, 1, kPollMs) <= 0) {
        if (process_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
            throw InputError("{}", process_.get().describe());
        if (std::chrono::steady_clock::now() < deadline) continue;
        stop();
        throw InputError("did not finish within {:.0f} s; raise --timeout", timeout_s_);
    }
    char signal = 0;
    if (read(replies_, &signal, 1) != 1) throw InputError("gave no reply");
    return read_file(folder_.path() / "reply.json");
}

nlohmann::json Worker::ask(const nlohmann::json& request) {
    const std::scoped_lock one_at_a_time(mutex_);
    if (!process_.valid()) start();
    write_file(folder_.path() / "request.json", request.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
    if (write(requests_, "\n", 1) != 1) throw InputError("takes no requests");
    nlohmann::json reply = nlohmann::json::parse(await_reply());
    if (reply.contains("error")) throw InputError("failed: {}", reply["error"].get<std::string>());
    return reply;
}

}  // namespace asctune
