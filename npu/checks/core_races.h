// Finds accesses of different cores that touch the same global memory and that nothing orders.
#pragma once

#include <map>
#include <vector>

#include "npu/checks/hazards.h"
#include "npu/exec/global_memory.h"
#include "npu/exec/reach.h"
#include "npu/record/record.h"

namespace asctune::npu {

/// The scalar data cache moves global memory in lines of this size.
inline constexpr int64_t kCacheLineBytes = 64;

/// One core's accesses to global memory, with runs from the same line merged.
class GlobalLog {
public:
    struct Entry {
        Access access;
        const Allocation* allocation = nullptr;
        Knowledge knowledge;
        uint32_t core = 0;
    };

    void add(const Access& access, const Allocation& allocation, const Knowledge& knowledge, uint32_t core);
    /// Keeps later accesses apart from earlier ones, because another core may learn of these.
    void seal() { sealed_ = entries_.size(); }
    [[nodiscard]] size_t size() const { return entries_.size(); }
    std::vector<Entry> take();

private:
    std::vector<Entry> entries_;
    size_t sealed_ = 0;
};

class CoreRaces {
public:
    /// Bytes that cores use to signal each other, where unordered accesses are the point.
    void exempt(const Allocation& allocation, ByteRange bytes);
    /// Compares these accesses with each other. Earlier batches are forgotten, which bounds memory.
    std::vector<Finding> examine(const std::vector<GlobalLog::Entry>& entries);
    [[nodiscard]] std::vector<BufferUse> uses() const;
    [[nodiscard]] std::vector<AddressUse> touches() const;

private:
    struct Use {
        explicit Use(const Allocation& allocation);

        const Allocation& allocation;
        ByteSet read;
        ByteSet written;
        ByteSet exempt;
        uint64_t bytes_stored = 0;
        bool has_plain_stores = false;  ///< As opposed to atomic ones.
        bool needs_sweep = false;
        std::vector<const GlobalLog::Entry*> batch;
    };

    Use& use_of(const Allocation& allocation);

    std::map<uint32_t, Use> uses_;
};

}  // namespace asctune::npu
