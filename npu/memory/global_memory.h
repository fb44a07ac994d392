// The device's global memory: one host mapping for each allocation, so device pointers are host pointers.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "npu/memory/byte_set.h"
#include "npu/memory/taints.h"

namespace asctune::npu {

/// Where an allocation lies, if it is one rank's copy of a symmetric object.
struct SymmetricPlace {
    int32_t rank = -1;
    uint32_t object = 0;
    bool is_remote = false;
    int file = -1;
    uint64_t offset = 0;
    uint64_t alignment = 0;

    [[nodiscard]] bool is_symmetric() const { return rank >= 0; }
};

struct Allocation {
    Allocation(uint32_t index, uint64_t bytes, const Site* site, const SymmetricPlace& share = {});

    [[nodiscard]] uintptr_t base() const { return reinterpret_cast<uintptr_t>(memory.data()); }
    /// A card rounds every allocation up to whole blocks, so a copy may read that far.
    [[nodiscard]] int64_t readable_bytes() const { return (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes; }
    [[nodiscard]] std::string name() const;
    /// Keeps the earliest line, so that the order of cores does not matter.
    void note_store(const Site* at) {
        const Site* known = store_site.load(std::memory_order_relaxed);
        while (at != nullptr && (known == nullptr || at->line < known->line) &&
               !store_site.compare_exchange_weak(known, at))
            continue;
    }
    void note_write() const {
        if (!is_written_in_launch.load(std::memory_order_relaxed)) is_written_in_launch = true;
    }
    /// Marks bytes as written, with values that mean something.
    void define(const Footprint& touched);

    uint32_t index;
    int64_t bytes;
    const Site* site;
    SymmetricPlace share;
    Mapping memory;
    /// By the host or a kernel. The rest of `memory` stays untouched, and whoever reads it gets kFreshByte instead.
    ByteSet written;
    std::atomic<const Site*> store_site = nullptr;  ///< Of a kernel's stores.
    Taints taints;
    std::atomic<DType> stored_type = DType::other;  ///< Of a kernel's last store.
    std::atomic<DType> loaded_type = DType::other;  ///< Of a kernel's last copy into UB.
    std::atomic<bool> holds_skipped_results = false;
    mutable std::atomic<bool> is_written_in_launch = false;
    std::atomic<bool> is_sealed = false;  ///< See GlobalMemory::seal.
    bool is_constant = false;             ///< A copy of a constant of device code, and none of the program's buffers.
    bool has_flag_writes = false;  ///< A core of the current launch made a small write that another may be polling for.
};

/// Keeps other ranks' atomics off a symmetric allocation. Within a rank they take turns anyway.
class AtomicTurn {
public:
    explicit AtomicTurn(const Allocation& allocation);
    ~AtomicTurn();
    AtomicTurn(const AtomicTurn&) = delete;
    AtomicTurn& operator=(const AtomicTurn&) = delete;

private:
    int file_;
};

class GlobalMemory {
public:
    Allocation& allocate(uint64_t bytes, const Site* site, const SymmetricPlace& share = {});
    void release(const Allocation& allocation);

    /// The allocation that holds `address`, or else one that ends or starts within a page of it.
    [[nodiscard]] Allocation* find(uintptr_t address) const;
    [[nodiscard]] const std::vector<std::unique_ptr<Allocation>>& allocations() const { return by_address_; }
    [[nodiscard]] uint64_t allocated_bytes() const { return allocated_bytes_; }

    /// Makes any access to the allocations fault, as the host's would on a card. Other ranks' memory stays open.
    void seal();
    /// Before the device uses one. Threads may call it at the same time.
    void open(Allocation& allocation);
    /// `seal` passes it over from now on.
    void keep_open(Allocation& allocation);
    /// Undoes that.
    void seal_again(Allocation& allocation) { opened_.push_back(&allocation); }

private:
    std::mutex opening_;
    std::vector<Allocation*> opened_;
    std::vector<std::unique_ptr<Allocation>> by_address_;
    uint32_t next_index_ = 0;
    uint64_t allocated_bytes_ = 0;
};

/// "file.asc:12", without the folder.
std::string brief(const Site* site);

}  // namespace asctune::npu
