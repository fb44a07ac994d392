// Work is done as it is submitted. This tells what a card could have done in another order.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "npu/memory/task_use.h"

namespace asctune::runtime {

using StreamId = uint32_t;
/// How many tasks of each stream are known to have ended.
using Progress = std::map<StreamId, uint64_t>;

struct Task {
    std::string name;  ///< "aclrtMemcpyAsync", "the kernel add", ...
    const npu::Site* site = nullptr;
    npu::TaskUse use;
};

/// All of the host's threads count as one, so what one has waited for has ended for the others too.
class StreamOrder {
public:
    static StreamOrder& all();

    StreamId add_stream(int32_t card);
    /// Reports the tasks of other streams that it shares bytes with or can starve.
    void submit(StreamId stream, Task task);
    /// The host does this at once, and waits for nothing first. Reports the tasks that it shares bytes with.
    void do_on_host(const Task& task);

    /// For memory that the runtime frees itself, once the tasks that use it have ended: all, or those of one name.
    void forget(const npu::AddressUse& memory, std::string_view only = {});
    /// A task of another stream that would race with this stream's next one, if that made this touch.
    [[nodiscard]] std::optional<Task> rival_of(StreamId stream, const npu::AddressUse& touch);

    /// What has ended when the stream's work so far has.
    [[nodiscard]] Progress progress_of(StreamId stream);
    void make_wait(StreamId stream, const Progress& progress);
    void wait_for(const Progress& progress);
    void wait_for_stream(StreamId stream) { wait_for(progress_of(stream)); }
    void wait_for_card(int32_t card);

private:
    struct Pending : Task {
        uint64_t number = 0;
        bool uses_pinned = false;
    };
    struct Stream {
        int32_t card = 0;
        Progress after;  ///< What its next task comes after, its own earlier ones included.
        std::deque<Pending> pending;
    };

    void check_cores(StreamId stream, const Task& task) const;
    /// Pages that several tasks use have been opened for one of them.
    void protect_again(const std::vector<npu::AddressUse>& opened) const;

    std::recursive_mutex mutex_;
    std::map<StreamId, Stream> streams_;
};

}  // namespace asctune::runtime
