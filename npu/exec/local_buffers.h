// The buffers that one block has carved out of UB, and the queues that own some of them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "npu/abi/operands.h"
#include "npu/checks/clock.h"

namespace asctune::npu {

/// The point that a pipe has reached, for another pipe to wait for.
struct Signal {
    Clock clock{};
    Pipe pipe = Pipe::scalar;
    uint64_t events = 0;
    const Site* site = nullptr;
};

struct LocalBuffer {
    int64_t begin = 0;
    int64_t end = 0;
    const char* owner = "";
    const Site* site = nullptr;
    bool is_array = false;
    bool is_dynamic = false;  ///< The unsized array, whose length comes with the launch.

    [[nodiscard]] std::string name() const;
};

struct Queue {
    struct Slot {
        enum class State : uint8_t { idle, held, queued };

        Ref buffer;
        State state = State::idle;
        Signal signal;  ///< From the last enqueue or free.
        Pipe consumer = Pipe::vec;
        const Site* acquired_at = nullptr;
        bool was_queued = false;  ///< Since it was last acquired.
    };

    Pipe producer = Pipe::mte2;
    Pipe consumer = Pipe::vec;
    int32_t depth = 1;
    const Site* site = nullptr;
    bool released = false;
    std::vector<Slot> slots;
    std::vector<size_t> queued;
    size_t cursor = 0;
};

struct LocalBuffers {
    /// The smallest buffer that holds the byte, or null.
    [[nodiscard]] const LocalBuffer* holding(int64_t offset) const;
    /// The queue buffer that starts at this address, if it has passed through its queue and been freed, and nothing
    /// else lies over it. Kernels also allocate and free at once just to borrow an address, with flags of their own.
    [[nodiscard]] const Queue::Slot* freed_at(uintptr_t address, int64_t offset) const;
    /// The buffer's name and the range within it, or just UB and the range as it is.
    [[nodiscard]] std::pair<std::string, int64_t> name_and_begin(int64_t offset) const;

    std::vector<LocalBuffer> buffers;
    std::map<int64_t, int32_t> tags;
    std::vector<Queue> queues;
    int64_t top = 0;
};

}  // namespace asctune::npu
