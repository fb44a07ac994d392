// The stream that a core leaves for timing, in program order.
#pragma once

#include "npu/abi/types.h"

namespace asctune::npu {

/// The global-memory side of a copy.
struct Traffic {
    uint64_t offset = 0;
    uint64_t step = 0;
    uint32_t buffer = 0;
    uint32_t length = 0;
    uint32_t bursts = 0;
    bool writes = false;
    bool bypass_l2 = false;
    bool of_cube = false;  ///< The cube core has its own paths.
    int8_t peer = -1;      ///< The other card, if the memory is not this one's.
};

struct Event {
    enum class Kind : uint8_t {
        work,             ///< Holds `pipe` for `busy` cycles; its result comes `latency` cycles later.
        copy,             ///< Moves `traffic`, in no less than `busy` cycles.
        wait,             ///< Holds `pipe` until the first `mark` events of `source` are over.
        drain,            ///< Holds the scalar unit until every pipe is idle.
        start,            ///< Block `mark` cannot start before the dispatcher reaches it.
        signal,           ///< The core's signal number `mark`, given when `pipe` is done.
        await_signal,     ///< Holds the scalar unit until signal `mark` of `core`.
        start_transfer,   ///< Hands `traffic` to its link.
        await_transfers,  ///< Holds the scalar unit until the link of `traffic` is quiet.
        await_cycle,      ///< Holds the scalar unit until cycle `mark`.
        meet_ranks,       ///< Holds the scalar unit until all ranks have come to barrier `mark`.
    };

    const Site* site = nullptr;
    const char* name = "";
    Kind kind = Kind::work;
    Pipe pipe = Pipe::scalar;
    Pipe source = Pipe::scalar;
    uint8_t core = 0;
    float issue = 0;  ///< Scalar cycles since the event before.
    float busy = 0;
    float latency = 0;
    uint64_t mark = 0;
    Traffic traffic;
};

}  // namespace asctune::npu
