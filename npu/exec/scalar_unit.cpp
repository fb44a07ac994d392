#include "npu/exec/scalar_unit.h"

#include <bit>

#include "npu/exec/device_variables.h"
#include "npu/exec/instruction.h"
#include "npu/exec/rank_flags.h"
#include "npu/exec/thread_block.h"

namespace asctune::npu {
namespace {

constexpr const char* kCall = "a scalar access";

Use use_of(const ScalarUnit::Request& request) {
    return {request.writes ? "destination" : "source", request.writes, 1};
}

/// As `locate_global`, with a short way for an access that is plainly inside.
[[gnu::always_inline]] inline std::optional<GlobalPlace> locate(Core& core, const ScalarUnit::Request& request) {
    const Ref& at = request.at;
    if (Allocation* const allocation = core.allocation_at(at.begin != 0 ? at.begin : at.address)) [[likely]] {
        const auto offset = static_cast<int64_t>(at.address - allocation->base());
        if (offset >= 0 && offset <= allocation->bytes - static_cast<int64_t>(request.bytes) &&
            request.bytes <= kBlockBytes &&
            (at.end == 0 || (at.address >= at.begin && at.address + request.bytes <= at.end)))
            return GlobalPlace{allocation, offset};
    }
    return locate_global(core, kCall, at, Footprint::run(request.bytes), use_of(request));
}

[[gnu::noinline]] void* for_thread(Core& core, const ScalarUnit::Request& request) {
    return core.threads().memory.reach_once(request.at.address, request.bytes,
                                            {.use = request.writes ? ThreadUse::store : ThreadUse::load});
}

}  // namespace

void ScalarUnit::reset() {
    cached_lines_ = {};
    references_ = {};
    store_streak_ = 0;
}

void* ScalarUnit::scratch(uint64_t bytes) {
    scratch_.assign(std::max<uint64_t>(bytes, kBlockBytes), {});
    return scratch_.data();
}

void ScalarUnit::count_access() {
    // Scalar accesses leave few events, but a core that polls many flags in turn must still give way.
    constexpr uint64_t kAccessesPerTurn = 1 << 16;
    if (++core_.run().counters.scalar_accesses % kAccessesPerTurn == 0 && !core_.vector_scope.inside())
        core_.give_way();
}

void ScalarUnit::charge_cache(const Allocation& allocation, int64_t offset, bool cached) {
    // Not by the host's address, which differs from run to run. Only allocations of huge pages all start alike.
    constexpr int64_t kHugePageBytes = 2 << 20;
    constexpr uint64_t kLinesPerPage = 64;
    const uint64_t first_slot = allocation.bytes >= kHugePageBytes ? 0 : allocation.index * kLinesPerPage;
    const uintptr_t line = (allocation.base() + offset) / kCacheLineBytes;
    uintptr_t& slot = cached_lines_[(first_slot + offset / kCacheLineBytes) % cached_lines_.size()];
    core_.spend(cached && slot == line ? core_.chip().scalar_ub_cycles : core_.chip().scalar_gm_cycles);
    if (cached) slot = line;
}

void* ScalarUnit::local(const Request& request) {
    if (core_.runs_threads) [[unlikely]]
        return for_thread(core_, request);
    count_access();
    const Footprint bytes = Footprint::run(request.bytes);
    const auto offset = locate_local(core_, kCall, request.at, bytes, use_of(request));
    if (!offset) return scratch(request.bytes);
    const bool in_function = core_.vector_scope.inside();
    core_.defer({.bytes = bytes.shifted(*offset),
                 .site = Core::site(),
                 .pipe = in_function ? Pipe::vec : Pipe::scalar,
                 .writes = request.writes,
                 .is_tensor = request.at.is_tensor || in_function});
    if (!in_function) core_.spend(core_.chip().scalar_ub_cycles);

    // A longer access copies a structure, whose padding means nothing.
    const uint64_t meaningful = request.bytes > sizeof(uint64_t) ? 1 : request.bytes;
    if (request.writes) {
        core_.shadow.define(*offset, request.bytes);
    } else if (core_.shadow.any_undefined(*offset, meaningful)) {
        Finding& finding = core_.report_undefined("a scalar", core_.shadow.origin(*offset, Core::site()));
        core_.place_in_ub(finding, {*offset, *offset + bytes.length});
    }
    return core_.ub(*offset);
}

void ScalarUnit::check_defined(Allocation& allocation, int64_t offset, uint64_t bytes) {
    if (allocation.holds_skipped_results.load(std::memory_order_relaxed)) std::_Exit(kExitNeedsFullRun);
    const ByteRange range{offset, offset + static_cast<int64_t>(bytes > sizeof(uint64_t) ? 1 : bytes)};
    const Site* first_read = nullptr;
    if (allocation.written.contains(offset, range.end - offset)) {
        if (allocation.taints.empty()) return;
        const auto taints = allocation.taints.within(range, true);
        if (taints.empty()) return;
        first_read = taints.front().first_read;
    } else {
        first_read = provenance(Core::site(), Cause::fresh_memory, allocation.site);
    }
    Finding& finding = core_.report_undefined("a scalar", first_read);
    finding.buffer = allocation.name();
    finding.first_byte = range.begin;
    finding.end_byte = range.end;
}

void* ScalarUnit::global(const Request& request) {
    if (core_.runs_threads) [[unlikely]]
        return for_thread(core_, request);
    count_access();
    const Footprint bytes = Footprint::run(request.bytes);
    const auto place = locate(core_, request);
    if (!place) return scratch(request.bytes);
    Allocation& allocation = *place->allocation;
    const uintptr_t address = request.at.address;
    void* data = place->data();
    bool ended_poll = false;

    if (request.writes) {
        // A long run of stores is output, not flags.
        constexpr uint64_t kLongestFlagStreak = 256;
        if (const uint64_t streak = store_streak_ + 1; streak <= kLongestFlagStreak) {
            if (auto flag_write = core_.polling.before_write(allocation, address, bytes.length)) {
                core_.polling.post(std::move(*flag_write), Pipe::scalar);
            }
            if (may_be_flag(allocation, bytes.length)) data = send_flag(core_, *place, bytes.length, Pipe::scalar);
            store_streak_ = streak;
        }
        allocation.written.add(place->offset, request.bytes);
        allocation.note_store(Core::site());
        allocation.taints.erase({place->offset, place->offset + bytes.length});
        if (request.type != DType::other) allocation.stored_type.store(request.type, std::memory_order_relaxed);
    } else {
        const void* const known_before = core_.knowledge().get();
        core_.polling.before_read(allocation, address, bytes.length);
        check_defined(allocation, place->offset, request.bytes);
        if (allocation.has_flag_writes) {
            data = std::memcpy(scratch(request.bytes), data, request.bytes);
            core_.polling.after_read(allocation, address, bytes.length, static_cast<std::byte*>(data));
        }
        ended_poll = core_.knowledge().get() != known_before;
    }
    if (request.cached) {
        core_.data_cache.access(allocation, {place->offset, place->offset + bytes.length}, request.writes, ended_poll);
    } else {
        core_.data_cache.bypass("an uncached access", allocation, bytes.shifted(place->offset), request.writes);
    }
    core_.defer({.bytes = bytes.shifted(place->offset),
                 .site = Core::site(),
                 .buffer = allocation.index,
                 .space = Space::gm,
                 .writes = request.writes,
                 .is_tensor = request.at.is_tensor,
                 .cached = request.writes && request.cached},
                &allocation);
    charge_cache(allocation, place->offset, request.cached);
    return data;
}

void* ScalarUnit::reference(Space space, const Ref& at, uint32_t bytes) {
    const Use use{"element", false, 1};
    std::byte* data = nullptr;
    if (space == Space::gm) {
        const auto place = locate_global(core_, kCall, at, Footprint::run(bytes), use);
        if (place) data = place->allocation->is_constant ? std::bit_cast<std::byte*>(at.address) : place->data();
    } else if (const auto offset = locate_local(core_, kCall, at, Footprint::run(bytes), use)) {
        data = core_.ub(*offset);
    }
    if (data == nullptr) core_.halt();
    references_[reference_count_++ % references_.size()] = reinterpret_cast<uintptr_t>(data);
    return data;
}

void* ScalarUnit::raw(void* address, uint64_t bytes, bool writes) {
    const auto value = reinterpret_cast<uintptr_t>(address);
    if (bytes == 0) return address;
    const Ref at{.address = value, .is_tensor = value != 0 && std::ranges::count(references_, value) > 0};
    const Request request{.at = at, .bytes = bytes, .writes = writes};
    // Twice the size of UB, so that running off its end is reported as that.
    if (static_cast<uint64_t>(core_.offset_of(value)) < 2 * kLocalWindowBytes) return local(request);
    if (core_.allocation_at(value) == nullptr && is_device_variable(value)) return address;
    return global(request);
}

}  // namespace asctune::npu

void* asctune_raw_access(void* address, uint64_t bytes, bool is_store, const asctune::npu::Site* site) {
    if (asctune_running.core == nullptr) return address;
    // The user's load may be an argument of a call whose site is already stored.
    const asctune::npu::Site* const call = std::exchange(asctune_running.site, site);
    void* const result = asctune_running.core->scalar.raw(address, bytes, is_store);
    asctune_running.site = call;
    return result;
}
