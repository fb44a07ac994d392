#include "npu/timing/memory_system.h"

#include <algorithm>
#include <bit>

namespace asctune::npu {
namespace {

constexpr uint64_t kSectorsPerChunk = 4096;

}  // namespace

MemorySystem::MemorySystem(const Chip& chip, bool warm)
    : chip_(chip),
      warm_(warm),
      capacity_(static_cast<double>(chip.l2_bytes) * chip.l2_usable_share),
      warm_bytes_left_(warm ? capacity_ : 0) {}

MemorySystem::Sectors MemorySystem::look_up(const Traffic& traffic) {
    const int shift = std::countr_zero(chip_.sector_bytes);
    const auto capacity = static_cast<uint32_t>(capacity_ / chip_.sector_bytes);
    const uint32_t now = admitted_;
    auto& chunks = stamps_[traffic.buffer];
    Sectors sectors;
    for (uint64_t burst = 0, begin = traffic.offset; burst < traffic.bursts; ++burst, begin += traffic.step) {
        const uint64_t end = ((begin + traffic.length - 1) >> shift) + 1;
        for (uint64_t sector = begin >> shift; sector < end;) {
            if (chunks.size() <= sector / kSectorsPerChunk) chunks.resize(sector / kSectorsPerChunk + 1);
            std::vector<uint32_t>& chunk = chunks[sector / kSectorsPerChunk];
            if (chunk.empty()) chunk.resize(kSectorsPerChunk);
            const uint64_t count = std::min(end - sector, kSectorsPerChunk - sector % kSectorsPerChunk);
            uint32_t* const stamps = &chunk[sector % kSectorsPerChunk];
            uint32_t fresh = 0;
            uint32_t missed = 0;
            for (uint64_t i = 0; i < count; ++i) {
                fresh += static_cast<uint32_t>(stamps[i] == 0);
                missed += static_cast<uint32_t>(stamps[i] == 0) | static_cast<uint32_t>(now - stamps[i] >= capacity);
            }
            if (!traffic.bypass_l2) std::fill_n(stamps, count, now);
            sectors = {sectors.touched + count, sectors.missed + missed, sectors.fresh + fresh};
            sector += count;
        }
    }
    if (!traffic.bypass_l2) admitted_ += static_cast<uint32_t>(sectors.missed);
    return sectors;
}

double MemorySystem::admit(double bytes, bool dirty) {
    const double evicted = std::max(0.0, resident_ + bytes - capacity_);
    const double written_back = evicted > 0 ? evicted * dirty_ / resident_ : 0;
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

    const CopyPath& path = traffic.writes ? chip_.copy_out : chip_.copy_in;
    const double port_cycles = std::max({least_cycles, path.issue_cycles, path.burst_cycles * traffic.bursts,
                                         moved / chip_.bytes_per_cycle(path.gb_per_s)});
    Service service{.alone = start + port_cycles,
                    .latency = chip_.cycles_of_ns(path.latency_ns + (hbm_read > 0 ? chip_.hbm_latency_ns : 0))};

    l2_free_ = std::max(l2_free_, start) + moved / chip_.bytes_per_cycle(chip_.l2_gb_per_s);
    service.shared = std::max(service.alone, l2_free_);
    if (hbm_read + hbm_written > 0) {
        hbm_free_ = std::max(hbm_free_, start) + hbm_read / chip_.bytes_per_cycle(chip_.hbm_read_gb_per_s) +
                    hbm_written / chip_.bytes_per_cycle(chip_.hbm_write_gb_per_s);
        service.shared = std::max(service.shared, hbm_free_);
    }
    return service;
}

double MemorySystem::floor_us(uint64_t bytes_read, uint64_t bytes_written) const {
    const auto read = static_cast<double>(bytes_read);
    const auto written = static_cast<double>(bytes_written);
    // Written data may still be in L2 when the kernel ends.
    const double hbm_ns = std::max(0.0, read - (warm_ ? capacity_ : 0)) / chip_.hbm_read_gb_per_s +
                          std::max(0.0, written - capacity_) / chip_.hbm_write_gb_per_s;
    return std::max(hbm_ns, (read + written) / chip_.l2_gb_per_s) / 1000;
}

}  // namespace asctune::npu
