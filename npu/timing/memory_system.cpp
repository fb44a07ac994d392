#include "npu/timing/memory_system.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <utility>

#include "npu/chips/floor.h"

namespace asctune::npu {

MemorySystem::MemorySystem(const Chip& chip, bool warm)
    : chip_(chip),
      warm_(warm),
      capacity_(static_cast<double>(chip.l2_bytes) * chip.l2_usable_share),
      warm_bytes_left_(warm ? capacity_ : 0) {}

MemorySystem::Sectors MemorySystem::look_up(const Traffic& traffic) {
    const int shift = std::countr_zero(chip_.sector_bytes);
    const auto capacity = static_cast<uint32_t>(capacity_ / chip_.sector_bytes);
    const uint32_t now = admitted_;
    constexpr uint64_t kPages = std::tuple_size_v<Region>;
    Region* region = nullptr;
    uint64_t region_index = UINT64_MAX;
    Sectors sectors;
    const auto touch = [&, bypasses = traffic.bypass_l2](uint32_t& stamp, uint64_t count) {
        sectors.fresh += stamp == 0 ? count : 0;
        sectors.missed += stamp == 0 || now - stamp >= capacity ? count : 0;
        stamp = bypasses ? stamp : now;
    };
    // Gaps shorter than a sector skip none, and a second touch finds the sector in L2.
    const bool joined = !traffic.bypass_l2 && traffic.bursts > 1 && traffic.step < traffic.length + chip_.sector_bytes;
    const uint64_t length = traffic.length + (joined ? traffic.step * (traffic.bursts - 1) : 0);
    for (uint64_t burst = 0, begin = traffic.offset; burst < (joined ? 1 : traffic.bursts);
         ++burst, begin += traffic.step) {
        const uint64_t end = ((begin + length - 1) >> shift) + 1;
        for (uint64_t sector = begin >> shift, count = 0; sector < end; sector += count) {
            if (const uint64_t index = sector / kSectorsPerPage / kPages; index != std::exchange(region_index, index))
                region = &regions_[uint64_t{traffic.buffer} << 32 | index];
            Page& page = (*region)[sector / kSectorsPerPage % kPages];
            count = std::min(end - sector, kSectorsPerPage - sector % kSectorsPerPage);
            if (count == kSectorsPerPage && page.detail == 0) {
                touch(page.stamp, count);
                continue;
            }
            if (page.detail == 0) {
                details_.emplace_back().fill(page.stamp);
                page.detail = static_cast<uint32_t>(details_.size());
            }
            for (uint32_t& stamp : std::span(details_[page.detail - 1]).subspan(sector % kSectorsPerPage, count))
                touch(stamp, 1);
        }
    }
    if (!traffic.bypass_l2) admitted_ += static_cast<uint32_t>(sectors.missed);
    return sectors;
}

double MemorySystem::admit(double bytes, bool dirty) {
    const double evicted = std::max(0.0, resident_ + bytes - capacity_);
    const double written_back = evicted > 0 && resident_ > 0 ? evicted * dirty_ / resident_ : 0;
    resident_ += bytes - evicted;
    dirty_ += (dirty ? bytes : 0) - written_back;
    return written_back;
}

Service MemorySystem::serve(const Traffic& traffic, double start, double least_cycles) {
    const Sectors sectors = look_up(traffic);
    const double sector_bytes = chip_.sector_bytes;
    const double missed = static_cast<double>(sectors.missed) * sector_bytes;

    double hbm_read = traffic.writes ? 0 : missed;
    if (!traffic.writes && !traffic.bypass_l2) {
        const double left_by_last_run = std::min(warm_bytes_left_, static_cast<double>(sectors.fresh) * sector_bytes);
        warm_bytes_left_ -= left_by_last_run;
        hbm_read -= left_by_last_run;
    }
    const double moved = static_cast<double>(traffic.length) * traffic.bursts;
    const double hbm_written = !traffic.bypass_l2 ? admit(missed, traffic.writes) : traffic.writes ? moved : 0;
    hbm_bytes_ += hbm_read + hbm_written;

    const CopyPath& path = traffic.of_cube ? (traffic.writes ? chip_.cube.copy_out : chip_.cube.copy_in)
                                           : (traffic.writes ? chip_.copy_out : chip_.copy_in);
    const double core_gb_per_s = traffic.of_cube ? chip_.cube.hbm_core_gb_per_s : chip_.hbm_core_gb_per_s;
    const double from_hbm = std::min(hbm_read, moved);
    if (traffic.of_cube && from_hbm > 0) {
        // Such a read's least time is that of its bursts, if all are in L2.
        const double missed_cycles =
            traffic.bypass_l2 ? chip_.cube.uncached_burst_cycles : chip_.cube.missed_burst_cycles;
        least_cycles *= std::lerp(1.0, missed_cycles / path.burst_cycles, from_hbm / moved);
    }
    const double port_cycles = std::max(
        {least_cycles, path.issue_cycles, path.burst_cycles * traffic.bursts,
         (moved - from_hbm) / chip_.bytes_per_cycle(path.gb_per_s) + from_hbm / chip_.bytes_per_cycle(core_gb_per_s)});
    Service service{.alone = start + port_cycles, .latency = chip_.cycles_of_ns(path.latency_ns)};

    l2_free_ = std::max(l2_free_, start) + moved / chip_.bytes_per_cycle(chip_.l2_gb_per_s);
    service.shared = std::max(service.alone, l2_free_);
    if (hbm_read + hbm_written == 0) return service;

    const double hbm_cycles = hbm_read / chip_.bytes_per_cycle(chip_.hbm_read_gb_per_s) * hbm_penalty(traffic, start) +
                              hbm_written / chip_.bytes_per_cycle(chip_.hbm_write_gb_per_s);
    hbm_free_ = std::max(hbm_free_, start) + hbm_cycles;
    service.shared = std::max(service.shared, hbm_free_);
    const double queued = queueing(start, hbm_cycles);
    // A wait behind earlier copies is part of that queueing, not on top of it.
    if (hbm_read > 0)
        service.latency +=
            chip_.cycles_of_ns(chip_.hbm_latency_ns) + std::max(0.0, queued - (service.shared - service.alone));
    return service;
}

double MemorySystem::hbm_penalty(const Traffic& traffic, double start) {
    constexpr double kAtOnceCycles = 1000;
    const uint64_t address = traffic.offset ^ uint64_t { traffic.buffer } << 48;
    const Read last = std::exchange(recent_reads_[address * 0x9e3779b97f4a7c15 >> 58], {address, start});
    const bool contended = last.address == address && start - last.cycle < kAtOnceCycles;
    const bool misaligned = (traffic.offset | traffic.step) % kBlockBytes != 0;
    if (traffic.of_cube)
        return 1 + (contended ? chip_.cube.same_address_penalty : 0) + (misaligned ? chip_.cube.misaligned_penalty : 0);
    return 1 + (contended ? chip_.same_address_penalty : 0) + (misaligned ? chip_.misaligned_penalty : 0);
}

double MemorySystem::queueing(double now, double cycles) {
    constexpr double kMemoryCycles = 4000;
    constexpr double kFullLoad = 0.93;
    load_ *= std::exp(-std::max(0.0, now - load_at_) / kMemoryCycles);
    load_at_ = now;
    const double load = std::min(kFullLoad, load_);
    load_ += cycles / kMemoryCycles;
    // As in any queue with random arrivals, the wait grows with load / (1 - load).
    return chip_.cycles_of_ns(chip_.hbm_queueing_ns) * load / (1 - load);
}

double MemorySystem::floor_us(uint64_t bytes_read, uint64_t bytes_written) const {
    return memory_floor_us(chip_, static_cast<double>(bytes_read), static_cast<double>(bytes_written), warm_);
}

}  // namespace asctune::npu
