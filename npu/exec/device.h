// The virtual card, as the host runtime sees it. Every call is synchronous and may come from any thread.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "npu/chips/chip.h"
#include "npu/exec/kernel.h"
#include "npu/memory/taints.h"
#include "npu/memory/task_use.h"
#include "npu/record/recorder.h"
#include "npu/record/settings.h"

namespace asctune::npu {

class Rank;

/// What host code that stands in for a kernel does with one allocation.
struct HostUse {
    const void* allocation = nullptr;
    std::vector<Footprint> read;
    std::vector<Footprint> picked;  ///< It reads only some of these.
    std::vector<Footprint> written;
};

class Device {
public:
    Device(Chip chip, Settings settings, Recorder& recorder);
    ~Device();
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;

    [[nodiscard]] const Chip& chip() const;

    // `site` is the host call, or null. A call that returns false has reported a finding and changed nothing.

    /// Null when the chip's memory is exhausted.
    void* allocate(size_t bytes, const Site* site);
    bool release(void* address, const Site* site);
    [[nodiscard]] bool owns(const void* address) const;
    struct Place {
        uint32_t buffer;
        int64_t offset;
        int64_t filled_bytes;  ///< The size of the allocation, or 0 if nobody has written at the address.
    };
    /// Of an address that this card owns.
    [[nodiscard]] Place place_of(const void* address) const;
    /// The number of the smallest allocation that starts with a copy of these bytes of the host.
    [[nodiscard]] std::optional<uint32_t> buffer_starting_with(const void* host, size_t bytes) const;
    [[nodiscard]] size_t allocated_bytes() const;

    bool copy_to_device(void* device, const void* host, size_t bytes, const Site* site);
    bool copy_to_host(void* host, const void* device, size_t bytes, const Site* site);
    bool copy_on_device(void* to, const void* from, size_t bytes, const Site* site);
    bool fill(void* device, uint8_t value, size_t bytes, const Site* site);

    /// Runs, checks, times and records a launch. False if a card would have raised a fault or hung.
    bool launch(const Launch& launch, TaskUse* task_use = nullptr);

    /// From now until the next call that uses it, host code faults on this card's memory.
    void seal();
    /// Reports such a fault, and lets the access go through. False for an address beside an allocation.
    bool admit_host(const void* address, const Site* site);
    /// Leaves an allocation open to host code for good, which may then have written any of it.
    void share_with_host(const void* address);
    /// The allocation is no leak at exit, and no output unless someone reads it.
    void leave_to_framework(const void* address);
    /// Between these two, host code may use the allocation as stated.
    void lend(const HostUse& use);
    void take_back(const HostUse& use);
    /// The undefined bytes among these, which count from `address`. Those that nobody wrote have no kernel.
    [[nodiscard]] std::vector<Taint> undefined_in(const void* address, ByteRange bytes) const;
    void undefine(const void* address, const std::vector<Taint>& parts);
    /// The whole allocation that starts at an address, or an empty touch.
    [[nodiscard]] AddressUse allocation_at(const void* address) const;

    /// This card's part in a job of several. Only `as_rank` may change it.
    [[nodiscard]] const Rank& rank() const;
    bool as_rank(const std::function<bool(Rank&)>& call);

    /// Predicted device time of all launches so far, for events and timers.
    [[nodiscard]] double elapsed_us() const;

    /// From now on, a fault that has been reported is reported again.
    void forget_findings();
    /// Reports what only the end of the program shows. Call it once, at exit.
    void finish();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace asctune::npu
