#include "src/support/python_worker.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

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

PythonWorker::PythonWorker(Command command) : command_(std::move(command)) {
    command_.folder = folder();
    command_.watch = [this](const std::string&) { return wanted_.load(); };
}

PythonWorker::~PythonWorker() { stop(); }

void PythonWorker::start() {
    stop();
    requests_ = open_pipe(folder() / "requests");
    replies_ = open_pipe(folder() / "replies");
    wanted_ = true;
    process_ = std::async(std::launch::async, [this] { return run_command(command_); });
}

void PythonWorker::stop() {
    wanted_ = false;
    for (int* descriptor : {&requests_, &replies_}) {
        if (*descriptor >= 0) close(std::exchange(*descriptor, -1));
    }
    if (process_.valid()) std::exchange(process_, {}).wait();
}

void PythonWorker::await_reply(double timeout_s) {
    constexpr int kPollMs = 50;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(timeout_s);
    pollfd pipe{replies_, POLLIN};
    while (poll(&pipe, 1, kPollMs) <= 0) {
        if (process_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
            throw InputError("{}", process_.get().describe());
        if (std::chrono::steady_clock::now() < deadline) continue;
        stop();
        throw InputError("did not finish within {:.0f} s; raise --timeout", timeout_s);
    }
    char signal = 0;
    if (read(replies_, &signal, 1) != 1) throw InputError("gave no reply");
}

nlohmann::json PythonWorker::ask(const nlohmann::json& request, double timeout_s) {
    const std::scoped_lock one_at_a_time(mutex_);
    if (!process_.valid()) start();
    // Some file systems wait for the disk when a file is replaced.
    for (const char* name : {"request.json", "reply.json"}) fs::remove(folder() / name);
    write_file(folder() / "request.json", request.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
    if (write(requests_, "\n", 1) != 1) throw InputError("takes no requests");
    await_reply(timeout_s);
    nlohmann::json reply = nlohmann::json::parse(read_file(folder() / "reply.json"));
    if (reply.contains("error")) throw InputError("failed: {}", reply["error"].get<std::string>());
    return reply;
}

}  // namespace asctune
