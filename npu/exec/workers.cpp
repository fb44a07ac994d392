#include "npu/exec/workers.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace asctune::npu {

class Workers::Worker {
public:
    explicit Worker(size_t index) : thread_([this, index](const std::stop_token& stop) { serve(stop, index); }) {}

    void start(const Job& job) { post(&job); }

    void finish() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [this] { return job_ == nullptr; });
    }

private:
    void post(const Job* job) {
        {
            const std::scoped_lock lock(mutex_);
            job_ = job;
        }
        changed_.notify_all();
    }

    const Job* next(const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, stop, [this] { return job_ != nullptr; });
        return job_;
    }

    void serve(const std::stop_token& stop, size_t index) {
        while (const Job* job = next(stop)) {
            (*job)(index);
            post(nullptr);
        }
    }

    std::mutex mutex_;
    std::condition_variable_any changed_;
    const Job* job_ = nullptr;
    std::jthread thread_;
};

Workers::Workers(size_t count) {
    for (size_t index = 1; index < count; ++index) others_.push_back(std::make_unique<Worker>(index));
}

Workers::~Workers() = default;

void Workers::run_on(size_t thread, const Job& job) {
    if (thread == 0) return job(0);
    others_[thread - 1]->start(job);
    others_[thread - 1]->finish();
}

void Workers::run_on_all(const Job& job) {
    for (const auto& worker : others_) worker->start(job);
    job(0);
    for (const auto& worker : others_) worker->finish();
}

}  // namespace asctune::npu
