// The threads of one launch. Unlike a task pool, it runs a job on the thread that the caller names.
#pragma once

#include <functional>
#include <memory>
#include <vector>

namespace asctune::npu {

class Workers {
public:
    using Job = std::function<void(size_t thread)>;

    /// Thread 0 is the caller's.
    explicit Workers(size_t count);
    ~Workers();
    Workers(const Workers&) = delete;
    Workers& operator=(const Workers&) = delete;

    [[nodiscard]] size_t size() const { return others_.size() + 1; }
    /// Both return when the work is done.
    void run_on(size_t thread, const Job& job);
    void run_on_all(const Job& job);

private:
    class Worker;
    std::vector<std::unique_ptr<Worker>> others_;
};

}  // namespace asctune::npu
