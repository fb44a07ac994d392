#include "npu/memory/global_memory.h"

#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <string_view>
#include <utility>

namespace asctune::npu {
namespace {

/// Each mapping has a guard page on both sides, so no address this near belongs to another.
constexpr uintptr_t kNearBytes = 4096;

}  // namespace

Allocation::Allocation(uint32_t index, uint64_t bytes, const Site* site, const SymmetricPlace& share)
    : index(index),
      bytes(static_cast<int64_t>(bytes)),
      site(site),
      share(share),
      memory(bytes, Mapping::Pages::huge, share.alignment),
      written(bytes) {
    if (share.is_symmetric()) memory.share(share.file, share.offset);
}

std::string Allocation::name() const {
    if (is_constant) return fmt::format("a constant of device code ({} bytes)", bytes);
    // The buffers of a registered operator have a name in place of a line.
    const std::string origin = site == nullptr   ? ""
                               : site->line == 0 ? fmt::format(", {}", site->file)
                                                 : ", allocated at " + brief(site);
    if (share.is_symmetric())
        return fmt::format("symmetric buffer {} of rank {} ({} bytes{})", share.object, share.rank, bytes, origin);
    return fmt::format("device buffer {} ({} bytes{})", index, bytes, origin);
}

void Allocation::define(const Footprint& touched) {
    written.add(touched);
    for (int64_t i = 0, at = touched.begin; i < touched.count && !taints.empty(); ++i, at += touched.step)
        taints.erase({at, at + touched.length});
}

AtomicTurn::AtomicTurn(const Allocation& allocation) : file_(allocation.share.file) {
    while (file_ >= 0 && ::flock(file_, LOCK_EX) != 0 && errno == EINTR) continue;
}

AtomicTurn::~AtomicTurn() {
    if (file_ >= 0) ::flock(file_, LOCK_UN);
}

Allocation& GlobalMemory::allocate(uint64_t bytes, const Site* site, const SymmetricPlace& share) {
    auto allocation = std::make_unique<Allocation>(next_index_, bytes, site, share);
    ++next_index_;
    if (!share.is_remote) allocated_bytes_ += bytes;
    if (!share.is_symmetric()) opened_.push_back(allocation.get());
    const auto place = std::ranges::upper_bound(by_address_, allocation->base(), {}, &Allocation::base);
    return **by_address_.insert(place, std::move(allocation));
}

void GlobalMemory::release(const Allocation& allocation) {
    if (!allocation.share.is_remote) allocated_bytes_ -= allocation.bytes;
    std::erase(opened_, &allocation);
    by_address_.erase(std::ranges::lower_bound(by_address_, allocation.base(), {}, &Allocation::base));
}

Allocation* GlobalMemory::find(uintptr_t address) const {
    const auto after = std::ranges::upper_bound(by_address_, address + kNearBytes, {}, &Allocation::base);
    if (after == by_address_.begin()) return nullptr;
    Allocation& candidate = **std::prev(after);
    return address < candidate.base() + candidate.bytes + kNearBytes ? &candidate : nullptr;
}

void GlobalMemory::seal() {
    for (Allocation* const allocation : std::exchange(opened_, {})) {
        allocation->memory.set_accessible(false);
        allocation->is_sealed = true;
    }
}

void GlobalMemory::open(Allocation& allocation) {
    if (!allocation.is_sealed) return;
    const std::scoped_lock lock(opening_);
    if (!allocation.is_sealed) return;
    allocation.memory.set_accessible(true);
    allocation.is_sealed = false;
    opened_.push_back(&allocation);
}

void GlobalMemory::keep_open(Allocation& allocation) {
    open(allocation);
    std::erase(opened_, &allocation);
}

std::string brief(const Site* site) {
    if (site == nullptr) return "an unknown line";
    const std::string_view file = site->file;
    return fmt::format("{}:{}", file.substr(file.rfind('/') + 1), site->line);
}

}  // namespace asctune::npu
