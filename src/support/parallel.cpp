#include "src/support/parallel.h"

#include <sched.h>

#include <atomic>
#include <vector>

#include "src/support/interrupt.h"

namespace asctune {

unsigned processor_count() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

void parallel_for(size_t count, unsigned jobs, const std::function<void(size_t)>& work) {
    std::atomic<size_t> next = 0;
    const auto drain = [&] {
        try {
            for (size_t index = next++; index < count; index = next++) {
                throw_if_interrupted();
                work(index);
            }
        } catch (...) {
            next = count;
            throw;
        }
    };
    std::vector<std::future<void>> workers(std::min<size_t>(jobs, count));
    for (auto& worker : workers) worker = std::async(std::launch::async, drain);
    for (auto& worker : workers) worker.get();
}

}  // namespace asctune
