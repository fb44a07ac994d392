// One Python process that answers requests in turn, so that numpy or PyTorch is loaded once.
#pragma once

#include <atomic>
#include <future>
#include <nlohmann/json.hpp>

#include "src/support/process.h"

namespace asctune {

/// The process starts in `folder()`. For each byte from the pipe `requests` there, it reads request.json, writes
/// reply.json and sends a byte to the pipe `replies`. It ends when `requests` is closed.
class PythonWorker {
public:
    explicit PythonWorker(Command command);
    ~PythonWorker();
    PythonWorker(const PythonWorker&) = delete;
    PythonWorker& operator=(const PythonWorker&) = delete;

    [[nodiscard]] const fs::path& folder() const { return folder_.path(); }
    /// Starts the process if none is running. Throws InputError if the request fails or takes too long.
    nlohmann::json ask(const nlohmann::json& request, double timeout_s);

private:
    void start();
    void stop();
    void await_reply(double timeout_s);

    Command command_;
    ScratchFolder folder_;
    std::mutex mutex_;
    std::atomic<bool> wanted_ = false;
    std::future<Exit> process_;
    int requests_ = -1;
    int replies_ = -1;
};

}  // namespace asctune
