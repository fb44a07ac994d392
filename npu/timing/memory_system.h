// L2 and HBM, which all cores share. Each serves requests in the order in which they arrive.
#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "npu/chips/chip.h"
#include "npu/timing/event.h"

namespace asctune::npu {

/// In cycles from the start of the launch.
struct Service {
    double alone = 0;    ///< When the copy would leave its pipe if no other core were copying.
    double shared = 0;   ///< When it does.
    double latency = 0;  ///< From then until its data has arrived.
};

class MemorySystem {
public:
    /// With `warm`, data that no copy has touched yet is taken to be in L2, up to its capacity.
    MemorySystem(const Chip& chip, bool warm);

    /// Calls must come in the order of `start`.
    Service serve(const Traffic& traffic, double start, double least_cycles);

    [[nodiscard]] uint64_t hbm_bytes() const { return static_cast<uint64_t>(hbm_bytes_); }
    /// The least time in which memory can deliver and take these distinct bytes.
    [[nodiscard]] double floor_us(uint64_t bytes_read, uint64_t bytes_written) const;

private:
    struct Sectors {
        uint64_t missed = 0;
        uint64_t fresh = 0;  ///< The misses that no copy had touched before.
    };

    Sectors look_up(const Traffic& traffic);
    /// Makes room for `bytes`, and returns how much dirty data that pushes out.
    double admit(double bytes, bool dirty);

    /// How much slower than a plain stream HBM serves this copy.
    double hbm_penalty(const Traffic& traffic, double start);
    /// Notes `cycles` of HBM work, and returns the wait that the recent load adds to a read.
    double queueing(double now, double cycles);

    const Chip& chip_;
    bool warm_;
    double capacity_;
    double warm_bytes_left_;
    /// For each sector of each buffer, the value of `admitted_` at its last use. It is still in L2 if less than
    /// the capacity has been admitted since, which is LRU without a list.
    struct Page {
        uint32_t stamp = 0;   ///< Of all its sectors, while copies have only covered it whole.
        uint32_t detail = 0;  ///< After that, one more than its index in `details_`.
    };
    static constexpr uint64_t kSectorsPerPage = 32;
    /// Made on first use, so a launch pays only for the parts of a buffer that it touches.
    using Region = std::array<Page, 256>;
    std::unordered_map<uint64_t, Region> regions_;
    std::deque<std::array<uint32_t, kSectorsPerPage>> details_;
    uint32_t admitted_ = 1;
    double resident_ = 0;
    double dirty_ = 0;
    double hbm_free_ = 0;
    double l2_free_ = 0;
    double hbm_bytes_ = 0;
    double load_ = 0;  ///< HBM's recent utilisation.
    double load_at_ = 0;
    struct Read {
        uint64_t address = UINT64_MAX;
        double cycle = 0;
    };
    std::array<Read, 64> recent_reads_{};
};

}  // namespace asctune::npu
