// What a rank tells the others each time that they meet. Meetings are numbered from 1, alike on every rank.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "npu/exec/global_memory.h"
#include "npu/record/record.h"

namespace asctune::npu {

/// An access to symmetric memory, placed between two meetings.
struct Touch {
    enum class Content : uint8_t {
        defined,
        skipped,   ///< By a timing-only run.
        undefined  ///< No access of its own: it marks a part of the write before it, and who first read that.
    };

    Footprint bytes;
    const Site* site = nullptr;
    uint32_t object = 0;
    int32_t owner = 0;
    int32_t rank = 0;
    uint64_t after = 0;   ///< The last meeting that is known to be over when it starts.
    uint64_t before = 0;  ///< The first meeting at which it is known to be over.
    bool writes = false;
    bool atomic = false;
    Content content = Content::defined;

    /// For a write: records in `allocation` which bytes now mean something.
    void mark(Allocation& allocation) const;
};

/// Bytes on their way into global memory.
struct Delivery {
    Allocation* allocation = nullptr;
    std::vector<Touch> touches;  ///< The write, and then its undefined parts.
    std::vector<std::byte> data;

    void land() const;
};

/// Why a rank has come to a meeting. All must come for the same.
struct Purpose {
    enum class Kind : uint8_t { barrier, join, allocate, release, leave };

    Kind kind = Kind::barrier;
    uint64_t argument = 0;
    const Site* site = nullptr;
};

struct Message {
    struct Head {
        Purpose purpose;
        double time_us = 0;
        uint64_t oldest = 0;  ///< No touch still to come has an earlier `after`.
        bool halted = false;  ///< One of its kernels has stopped, so it is out of step.
    };
    Head head;
    std::vector<Touch> touches;
};

std::string encode(const Message& message);

/// Gives other processes' sites an address in this one, for as long as it lives.
class Decoder {
public:
    Message decode(const std::string& text);

private:
    std::map<Location, Site> sites_;
};

}  // namespace asctune::npu
