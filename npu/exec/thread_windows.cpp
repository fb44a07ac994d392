// Where a thread's access leads, and whether it may go there.
#include <fmt/core.h>

#include "npu/abi/scalar.h"
#include "npu/exec/device_variables.h"
#include "npu/exec/instruction.h"
#include "npu/exec/thread_memory.h"

namespace asctune::npu {
namespace {

constexpr const char* kCall = "a thread";

Use operand(ThreadUse use) { return {is_load(use) ? "source" : "destination", !is_load(use), 1}; }

template <typename T>
using Lanes __attribute__((ext_vector_type(kWarpLanes))) = T;

/// Moves a whole warp's elements, which lie one after another, if all are in the window.
template <typename T>
bool move_run(Window& window, WarpOperands& operands, uint64_t first_thread, bool stores) {
    constexpr Lanes<uint64_t> kLanes{0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                     16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
    const uint64_t first = operands.addresses[0];
    const uint64_t offset = first - window.base;
    if (offset >= window.span || offset + (kWarpLanes - 1) * sizeof(T) >= window.span) return false;
    auto* const host = std::bit_cast<std::byte*>(first + window.shift);
    const auto present = load_as<Lanes<T>>(host);
    auto entries = (offset | first_thread << kThreadShift) + kLanes * (sizeof(T) | uint64_t{1} << kThreadShift);
    if (stores) {
        const auto values = load_as<Lanes<T>>(operands.values);
        entries |= __builtin_convertvector(values == present, Lanes<uint64_t>) & uint64_t{1} << kUnchangedShift;
        store_as(host, values);
    } else {
        store_as(operands.values, present);
    }
    store_as(std::exchange(window.cursor, window.cursor + kWarpLanes), entries);
    return true;
}

}  // namespace

void* ThreadMemory::scratch(uint64_t bytes) {
    // The two ends of a copy may both be here, so it must not move between them.
    if (scratch_.size() < bytes) scratch_.resize(bytes);
    std::fill_n(scratch_.begin(), bytes, std::byte{});
    return scratch_.data();
}

std::optional<ThreadMemory::Place> ThreadMemory::locate_in_ub(uintptr_t address, int64_t bytes, ThreadUse use,
                                                              uintptr_t origin) {
    const int64_t offset = core_.offset_of(address);
    const LocalBuffer* buffer = origin != 0 ? core_.buffers.around(core_.offset_of(origin)) : nullptr;
    if (buffer == nullptr) buffer = core_.buffers.around(offset);
    ByteRange bounds{0, core_.chip().ub_bytes};
    if (buffer != nullptr) bounds = {buffer->begin, std::min(buffer->end, bounds.end)};
    if (buffer != nullptr && buffer->is_dynamic && is_pure_)
        bounds.end = std::min(bounds.end, bounds.begin + core_.launch().launch.dynamic_ub_bytes);
    if (offset < bounds.begin || offset + bytes > bounds.end) {
        Finding& finding = core_.report(
            FindingKind::out_of_bounds,
            fmt::format("thread {} {} bytes [{}, {}) of {} of {} bytes", context_.thread,
                        is_load(use) ? "reads" : "writes", offset - bounds.begin, offset + bytes - bounds.begin,
                        buffer != nullptr ? "a buffer in UB" : "a UB", bounds.end - bounds.begin),
            "check the index against the buffer's size, and the bytes of dynamic UB in the launch");
        core_.place_in_ub(finding, {offset, offset + bytes});
        return std::nullopt;
    }
    // Arrays lie at the end of UB here, but not on a card.
    const bool is_array = buffer != nullptr && buffer->is_array;
    const int64_t cache = int64_t{core_.chip().ub_bytes} - (is_array ? 0 : core_.chip().simt.least_cache_bytes);
    if (offset + bytes > cache) {
        core_.place_in_ub(
            core_.report(FindingKind::capacity, "a thread uses UB that belongs to the data cache while threads run",
                         fmt::format("keep the data of SIMT code in the first {} bytes of UB", cache)),
            {offset, offset + bytes});
    } else {
        bounds.end = std::min(bounds.end, cache);
    }
    if (use >= ThreadUse::atomic && bytes == sizeof(uint64_t))
        report_misuse("UB has no atomics of 64 bits", "use 32 bits, or global memory");
    return Place{&regions_[UINT32_MAX], address - (offset - bounds.begin), bounds.end - bounds.begin, bounds.begin,
                 core_.ub(bounds.begin)};
}

std::optional<ThreadMemory::Place> ThreadMemory::locate(uintptr_t address, int64_t bytes, ThreadUse use,
                                                        uintptr_t origin) {
    const auto unchecked = [](uintptr_t base, uint64_t size) {
        return Place{.base = base, .bytes = static_cast<int64_t>(size), .host = std::bit_cast<std::byte*>(base)};
    };
    const auto is_in_ub = [&](uintptr_t at) {
        return static_cast<uint64_t>(core_.offset_of(at)) < 2 * kLocalWindowBytes;
    };
    if (is_in_ub(address) || (origin != 0 && is_in_ub(origin))) return locate_in_ub(address, bytes, use, origin);
    if (const auto frames = reinterpret_cast<uintptr_t>(frames_.data()); address - frames < frames_.size())
        return unchecked(frames, frames_.size());
    if (address - asctune_running.stack_base < asctune_running.stack_bytes)
        return unchecked(asctune_running.stack_base, asctune_running.stack_bytes);

    // As a tensor's base does, the origin names the allocation that was meant.
    const bool has_origin = origin != 0 && core_.allocation_at(origin) != nullptr;
    if (!has_origin && core_.allocation_at(address) == nullptr && is_device_variable(address))
        return unchecked(address, bytes);
    const auto found = locate_global(core_, kCall, {.address = address, .begin = has_origin ? origin : 0},
                                     Footprint::run(bytes), operand(use));
    if (!found || found->offset + bytes > found->allocation->bytes) return std::nullopt;
    Allocation& allocation = *found->allocation;
    if (allocation.share.is_remote) report_unsupported("SIMT accesses to another rank's memory");
    // What cores tell each other must not depend on the host's threads.
    if (use >= ThreadUse::volatile_load) {
        polls = true;
        core_.enter_serial_phase();
    }
    Region& region = regions_[allocation.index];
    region.allocation = &allocation;
    return Place{&region, address - found->offset, allocation.bytes, 0, allocation.memory.data()};
}

void* ThreadMemory::reach(const ThreadAccess& access, uintptr_t address) {
    const auto& [window, bytes, traits, site, origin] = access;
    const auto index = static_cast<size_t>(&window - context_.windows);
    if (latest_segments_.size() <= index) latest_segments_.resize(index + 1);
    if (window.cursor != nullptr) {
        segments_[latest_segments_[index]].end = window.cursor;
    } else {
        if (traces_in_use_ == traces_.size()) traces_.emplace_back(kMostThreads);
        window.cursor = traces_[traces_in_use_++].data();
    }
    const Site* const outer = std::exchange(asctune_running.site, site);
    const auto place = bytes == 0 ? std::nullopt : locate(address, static_cast<int64_t>(bytes), traits.use, origin);
    asctune_running.site = outer;

    const Place at = place.value_or(Place{});
    latest_segments_[index] = segments_.size();
    segments_.push_back(
        {&window, index + 1, at.region, at.offset, window.cursor, nullptr, static_cast<uint32_t>(bytes), traits, site});
    window.base = at.base;
    window.span = place && traits.varies == 0 ? std::max<int64_t>(0, at.bytes - static_cast<int64_t>(bytes) + 1) : 0;
    window.shift = reinterpret_cast<uintptr_t>(at.host) - at.base;
    *window.cursor++ = (place ? address - at.base : 0) | uint64_t{context_.thread} << kThreadShift;
    return place ? at.host + (address - at.base) : scratch(bytes);
}

template <typename T>
void ThreadMemory::move_lanes(const ThreadAccess& access, WarpOperands& operands, uint32_t lanes, bool is_run) {
    Window& window = access.window;
    const uint32_t first_thread = context_.thread / kWarpLanes * kWarpLanes;
    const bool stores = is_store(access.traits.use);
    if (is_run && move_run<T>(window, operands, first_thread, stores)) return;
    for (; lanes != 0; lanes &= lanes - 1) {
        const uint32_t lane = std::countr_zero(lanes);
        const uint64_t address = operands.addresses[lane];
        void* host = std::bit_cast<void*>(address + window.shift);
        if (address - window.base < window.span) {
            *window.cursor++ = (address - window.base) | uint64_t{first_thread + lane} << kThreadShift;
        } else {
            context_.thread = first_thread + lane;
            host = reach(access, address);
        }
        std::byte* const value = operands.values + lane * sizeof(T);
        if (stores) window.cursor[-1] |= uint64_t{load_as<T>(host) == load_as<T>(value)} << kUnchangedShift;
        std::memcpy(stores ? host : value, stores ? value : host, sizeof(T));
    }
}

void ThreadMemory::move(const ThreadAccess& access, WarpOperands& operands, uint32_t lanes, bool is_run) {
    if (access.bytes == sizeof(uint32_t)) return move_lanes<uint32_t>(access, operands, lanes, is_run);
    if (access.bytes == sizeof(uint16_t)) return move_lanes<uint16_t>(access, operands, lanes, is_run);
    if (access.bytes == sizeof(uint64_t)) return move_lanes<uint64_t>(access, operands, lanes, is_run);
    move_lanes<uint8_t>(access, operands, lanes, is_run);
}

void* ThreadMemory::reach_once(uintptr_t address, uint64_t bytes, AccessTraits traits) {
    const ThreadUse use = traits.use;
    const auto place = locate(address, static_cast<int64_t>(bytes), use, 0);
    if (!place) return scratch(bytes);
    if (place->region != nullptr) {
        const uint64_t& entry =
            single_entries_.emplace_back((address - place->base) | uint64_t{context_.thread} << kThreadShift);
        // Its place among the step's other accesses is not known, so it gets the one that raises no false alarm.
        segments_.push_back({nullptr, is_store(use) ? 0 : SIZE_MAX, place->region, place->offset, &entry, &entry + 1,
                             static_cast<uint32_t>(bytes), traits, Core::site()});
    }
    return place->host + (address - place->base);
}

}  // namespace asctune::npu
