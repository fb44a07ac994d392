// A growing set of the bytes of one allocation. Whole pages are flags, so large runs never touch the bit map.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "npu/exec/footprint.h"
#include "npu/exec/mapping.h"

namespace asctune::npu {

/// Threads may add and test at the same time.
class ByteSet {
public:
    explicit ByteSet(uint64_t bytes);

    void add(uint64_t begin, uint64_t length);
    void add(const Footprint& bytes);
    [[nodiscard]] bool contains(uint64_t begin, uint64_t length) const;
    /// The end of the run from `begin` that is wholly inside or wholly outside the set, at most `limit`.
    [[nodiscard]] uint64_t end_of_run(uint64_t begin, uint64_t limit) const;
    [[nodiscard]] uint64_t size() const;

private:
    enum class Page : uint8_t { empty, partial, full };
    static constexpr uint64_t kPageBytes = 4096;

    [[nodiscard]] Page page_at(uint64_t byte) const {
        return pages_[byte / kPageBytes].load(std::memory_order_relaxed);
    }

    std::vector<std::atomic<Page>> pages_;
    Mapping bits_;
};

}  // namespace asctune::npu
