#include "npu/exec/local_buffers.h"

#include <fmt/core.h>

#include "npu/exec/global_memory.h"
#include "npu/exec/pipe_names.h"

namespace asctune::npu {

std::string LocalBuffer::name() const {
    const Space space = local_space(begin);
    return fmt::format("the {} at {} offset {} ({} bytes, from {})", owner, spelling_of(space), begin - base_of(space),
                       end - begin, brief(site));
}

const LocalBuffer* LocalBuffers::holding(int64_t offset) const {
    const LocalBuffer* best = nullptr;
    for (const LocalBuffer& buffer : buffers) {
        if (offset < buffer.begin || offset >= buffer.end) continue;
        if (best == nullptr || buffer.end - buffer.begin <= best->end - best->begin) best = &buffer;
    }
    return best;
}

const Queue::Slot* LocalBuffers::freed_at(uintptr_t address, int64_t offset) const {
    for (const Queue& queue : queues) {
        for (const Queue::Slot& slot : queue.slots) {
            if (slot.buffer.begin != address) continue;
            if (slot.state != Queue::Slot::State::idle || !slot.was_queued) return nullptr;
            const auto holds = [&](const LocalBuffer& buffer) { return offset >= buffer.begin && offset < buffer.end; };
            return std::ranges::count_if(buffers, holds) == 1 ? &slot : nullptr;
        }
    }
    return nullptr;
}

std::pair<std::string, int64_t> LocalBuffers::name_and_begin(int64_t offset) const {
    const LocalBuffer* const buffer = holding(offset);
    if (buffer == nullptr) return {spelling_of(local_space(offset)), base_of(local_space(offset))};
    return {buffer->name(), buffer->begin};
}

}  // namespace asctune::npu
