// A running vector function: the trace of its instructions for timing, and the checks of its UB accesses.
#pragma once

#include "npu/abi/hooks.h"
#include "npu/checks/hazards.h"
#include "npu/checks/shadow.h"
#include "npu/exec/mapping.h"
#include "npu/timing/vector_function.h"

namespace asctune::npu {

class Core;

class VectorScope {
public:
    explicit VectorScope(Core& core);
    void reset();

    void enter();
    void leave();
    [[nodiscard]] bool inside() const { return depth_ > 0; }

    struct Cost {
        CostClass of = CostClass::move;
        bool is_half = false;
        uint8_t repeats = 1;
    };
    /// Appends an instruction whose operands came from these producers, and returns its own number.
    uint32_t record(Cost cost, uint32_t a = 0, uint32_t b = 0, uint32_t c = 0, uint32_t d = 0) {
        if (cursor_ == limit_) [[unlikely]] make_room();
        const uint32_t number = ++number_;
        const auto back = [&](uint32_t producer) {
            return static_cast<uint16_t>(producer <= first_number_ ? 0 : number - producer);
        };
        const Site* const site = asctune_running.site;
        *cursor_++ = {static_cast<int32_t>(reinterpret_cast<intptr_t>(site) - reinterpret_cast<intptr_t>(site_)),
                      cost.of,
                      cost.is_half,
                      cost.repeats,
                      static_cast<uint8_t>(site == nullptr ? 0 : std::min<uint32_t>(site->unroll, UINT8_MAX)),
                      {back(a), back(b), back(c), back(d)}};
        return number;
    }

    /// Checks a load that surely uses its first `used` bytes, and returns its offset. The rest may be masked off later,
    /// so reading on into another buffer is no fault. `target` is the register that it fills. One lane of a gather
    /// stands for all in the check between pipes, so the others are not `tracked`.
    std::optional<int64_t> load(const volatile void* at, uint32_t used, uint32_t alignment, const void* target, bool tracked = true);
    std::optional<int64_t> store(const volatile void* at, ByteRange bytes, uint32_t alignment, const void* source);
    void memory_barrier();
    /// Reports a run of stores that leaves the buffer in which it began.
    void check_stores(const Access& access);

private:
    struct Store {
        ByteRange bytes;
        const Site* site = nullptr;
        const void* source = nullptr;
    };
    /// A longer function is timed in pieces. Producers are at most a piece away.
    static constexpr size_t kMostSteps = 16384;

    void make_room();
    void time_steps();
    bool locate(int64_t offset, ByteRange bytes, uint32_t alignment, bool writes);
    void report_missing_barrier(int64_t offset, const void* target);

    Core& core_;
    Mapping steps_;
    Step* cursor_ = nullptr;
    Step* limit_ = nullptr;
    uint32_t depth_ = 0;
    uint32_t number_ = 0;
    uint32_t first_number_ = 0;
    const Site* site_ = nullptr;
    VectorTime time_;

    /// The bytes stored since the last barrier, and who stored them.
    std::array<uint64_t, kLocalWindowBytes / 64> stored_{};
    std::vector<Store> stores_;
};

}  // namespace asctune::npu
