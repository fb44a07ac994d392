// Finds accesses of different cores or blocks that touch the same global memory and that nothing orders.
#pragma once

#include <map>
#include <vector>

#include "npu/checks/access.h"
#include "npu/checks/clock.h"
#include "npu/memory/global_memory.h"
#include "npu/memory/task_use.h"
#include "npu/record/record.h"

namespace asctune::npu {

/// The scalar data cache moves global memory in lines of this size.
inline constexpr int64_t kCacheLineBytes = 64;

inline constexpr const char* kStaleThreadLoadFix =
    "load with asc_ldcg or through a volatile pointer, or let a thread call asc_dcci_single on the line after the wait";

/// For an access that may race with one which a check has forgotten.
Finding unchecked_race_warning(const Access& access);

/// One core's accesses to global memory, with runs from the same line merged.
class GlobalLog {
public:
    /// Beside its accesses, a core logs when its data cache may have disagreed with global memory.
    enum class Role : uint8_t {
        access,
        write_back,  ///< Bytes that were stored at `stored_tick` left the cache only now.
        old_copy,    ///< Bytes were taken from a line that was fetched when the core knew less, or stored to at
                     ///< `stored_tick`.
    };

    struct Entry {
        Access access;
        const Allocation* allocation = nullptr;
        Knowledge knowledge;
        Actor actor = 0;
        uint32_t block = 0;
        Role role = Role::access;
        uint32_t stored_tick = 0;
        Knowledge known_before;  ///< At that store or fetch.
        SharedScatter scatter;
    };

    void add(Entry&& entry);
    void add_cache_use(Entry entry);
    /// Keeps later accesses apart from earlier ones, because another core may learn of these.
    void seal() { sealed_ = entries_.size(); }
    [[nodiscard]] size_t size() const { return entries_.size() + scattered_ / kOffsetsPerEntry; }
    std::vector<Entry> take();

private:
    static constexpr size_t kOffsetsPerEntry = 64;

    [[nodiscard]] size_t oldest_open() const;

    std::vector<Entry> entries_;
    size_t sealed_ = 0;
    size_t scattered_ = 0;
};

class CoreRaces {
public:
    /// Bytes that cores use to signal each other, where unordered accesses are the point.
    void exempt(const Allocation& allocation, ByteRange bytes);
    /// Compares these accesses with each other. Earlier batches are forgotten, which bounds memory: an access that
    /// may race with one of those gets a warning.
    std::vector<Finding> examine(const std::vector<GlobalLog::Entry>& entries);
    /// Whether a verdict has rested on what global memory holds.
    [[nodiscard]] bool compared_values() const { return compared_values_; }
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
        std::map<Actor, Clock> latest;  ///< The ticks of the last accesses.
        bool has_warned = false;
        int64_t gathered = 0;
        ByteRange dense;  ///< Is all in `read`.

        void add_bytes(const GlobalLog::Entry& entry);
        [[nodiscard]] bool may_race_with_earlier_batches(const GlobalLog::Entry& entry) const;
    };

    Use& use_of(const Allocation& allocation);

    std::map<uint32_t, Use> uses_;
    bool compared_values_ = false;
};

}  // namespace asctune::npu
