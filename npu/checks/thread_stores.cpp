#include "npu/checks/thread_stores.h"

#include <bit>
#include <span>
#include <utility>

namespace asctune::npu {
namespace {

/// Merging would give it the tick of another.
void add_alone(GlobalLog& log, GlobalLog::Entry&& entry) {
    log.seal();
    log.add(std::move(entry));
    log.seal();
}

}  // namespace

void ThreadStores::add(GlobalLog::Entry entry, uint32_t step, uint64_t warps, GlobalLog& log) {
    // This bounds the work of a flag. A missing fence shows in a loop's last rounds as well as in its first.
    constexpr ptrdiff_t kMostKept = 4096;
    if (stores_.size() == kMostKept) {
        const auto newer = stores_.begin() + kMostKept / 2;
        for (Store& store : std::span(stores_.begin(), newer)) add_alone(log, std::move(store.entry));
        stores_.erase(stores_.begin(), newer);
    }
    stores_.push_back({std::move(entry), step, warps});
}

uint64_t ThreadStores::fenced_after(uint32_t step, uint64_t warps) const {
    uint64_t fenced = 0;
    for (; warps != 0; warps &= warps - 1) {
        if (fenced_[std::countr_zero(warps)] > step) fenced |= warps & -warps;
    }
    return fenced;
}

void ThreadStores::signal(uint64_t warps, uint32_t tick, GlobalLog& log) {
    for (Store& store : stores_) {
        const bool is_shared = barrier_ > store.step && fenced_after(store.step, warps | store.silent_warps) != 0;
        const uint64_t telling = is_shared ? store.silent_warps : fenced_after(store.step, warps & store.silent_warps);
        if (telling == 0) continue;
        if (!std::exchange(store.is_told, true)) store.entry.access.tick = tick;
        store.silent_warps &= ~telling;
        if (store.silent_warps == 0) add_alone(log, std::move(store.entry));
    }
    std::erase_if(stores_, [](const Store& store) { return store.silent_warps == 0; });
}

void ThreadStores::finish(uint32_t tick, GlobalLog& log) {
    for (Store& store : stores_) {
        store.entry.access.tick = tick;
        add_alone(log, std::move(store.entry));
    }
    *this = {};
}

}  // namespace asctune::npu
