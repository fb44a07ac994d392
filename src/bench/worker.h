// One Python process that answers requests in turn, so that PyTorch is loaded once.
#pragma once

#include <atomic>
#include <future>
#include <nlohmann/json.hpp>

#include "src/support/process.h"

namespace asctune {

class Worker {
public:
    Worker(std::string python, double timeout_s);
    ~Worker();
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

    /// Starts the process if none is running. Throws InputError if the request fails or takes too long.
    nlohmann::json ask(const nlohmann::json& request);

private:
    void start();
    void stop();
    std::string await_reply();

    std::string python_;
    double timeout_s_;
    ScratchFolder folder_;
    std::mutex mutex_;
    std::atomic<bool> wanted_ = false;
    std::future<Exit> process_;
    int requests_ = -1;
    int replies_ = -1;
};

}  // namespace asctune
