#include "npu/exec/nd_cache.h"

#include <fmt/core.h>

#include "npu/exec/core.h"

namespace asctune::npu {
namespace {

constexpr int64_t kCapacity = 32 << 10;

/// The length of a line is not documented, so each run is taken to fill at least one of the data cache's.
int64_t room_for(const Footprint& bytes) { return bytes.count * std::max(bytes.length, kCacheLineBytes); }

}  // namespace

void NdCache::read(const Allocation& allocation, const Footprint& bytes) {
    for (const Fetch& fetch : fetches_) {
        const auto shared = fetch.buffer == allocation.index ? fetch.bytes.overlap(bytes) : std::nullopt;
        if (!shared) continue;
        if (fetch.overwrite && fetch.overwrite->bytes.overlap(bytes)) {
            Finding& finding = core_.report(
                FindingKind::race,
                fmt::format("this copy may get old bytes from its cache, which does not see the write at {}",
                            brief(fetch.overwrite->site)),
                "call NdDmaDci after that write is over, and before the copy");
            finding.other = Location::of(fetch.overwrite->site);
            finding.buffer = allocation.name();
        } else if (fetch.known != core_.knowledge()) {
            core_.run().log.add_cache_use(
                {.access = {.bytes =
                                fetch.bytes == bytes ? bytes : Footprint{shared->begin, shared->end - shared->begin},
                            .site = Core::site(),
                            .buffer = allocation.index,
                            .space = Space::gm,
                            .pipe = Pipe::mte2},
                 .allocation = &allocation,
                 .knowledge = core_.knowledge(),
                 .actor = core_.actor(),
                 .block = core_.block(),
                 .role = GlobalLog::Role::old_copy,
                 .known_before = fetch.known});
        }
        if (fetch.bytes == bytes) return;
    }
    fetches_.push_back({allocation.index, bytes, core_.knowledge()});
    for (bytes_ += room_for(bytes); bytes_ - room_for(fetches_.front().bytes) >= kCapacity; fetches_.pop_front())
        bytes_ -= room_for(fetches_.front().bytes);
}

void NdCache::outdate(const Access& write) {
    for (Fetch& fetch : fetches_) {
        if (fetch.buffer == write.buffer && fetch.bytes.overlap(write.bytes) &&
            !(fetch.overwrite && fetch.overwrite->absorb(write)))
            fetch.overwrite = write;
    }
}

}  // namespace asctune::npu
