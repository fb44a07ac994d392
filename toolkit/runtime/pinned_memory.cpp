#include "toolkit/runtime/pinned_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "npu/memory/mapping.h"
#include "npu/numerics/integers.h"
#include "toolkit/runtime/process.h"

namespace asctune::runtime {
namespace {

using npu::AddressUse;

struct Pinned {
    explicit Pinned(size_t bytes) : memory(bytes, npu::Mapping::Pages::huge), bytes(bytes) {}

    npu::Mapping memory;
    size_t bytes;
};

/// Bytes of a copy in progress that share their page with others.
struct Edge {
    std::string expected;
    std::string hidden;  ///< What the copy will have written, if it writes them.
    npu::Location copy;
};

struct Registry {
    std::mutex mutex;
    std::map<uintptr_t, std::unique_ptr<Pinned>> by_address;
    std::map<uintptr_t, Edge> edges;
};

/// Never destroyed, as the program's static objects may free memory.
Registry& registry() {
    static auto* const kRegistry = new Registry;
    return *kRegistry;
}

AddressUse allocation_at(uintptr_t address) {
    const std::scoped_lock lock(registry().mutex);
    const auto after = registry().by_address.upper_bound(address);
    if (after == registry().by_address.begin()) return {};
    const auto& [begin, pinned] = *std::prev(after);
    return address - begin < pinned->bytes ? AddressUse{begin, begin + pinned->bytes, AddressUse::Kind::write}
                                           : AddressUse{};
}

void protect(uintptr_t begin, uintptr_t end, int access) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (begin < end) ::mprotect(reinterpret_cast<void*>(begin), end - begin, access);
}

const uintptr_t kPageBytes = static_cast<uintptr_t>(::getpagesize());

/// The part of a touch that can be made to fault.
struct Pages {
    uintptr_t begin;
    uintptr_t end;
    uintptr_t last;  ///< The end of the touch, within its allocation.
};

std::optional<Pages> pages_of(const AddressUse& touch) {
    const AddressUse whole = allocation_at(touch.begin);
    if (whole.begin == 0) return std::nullopt;
    // A system call on the rest of a shared page would fail, so only the allocation's last page may be partial.
    const uintptr_t last = std::min(touch.end, whole.end);
    const uintptr_t begin = std::min(npu::round_up(touch.begin, kPageBytes), last);
    return Pages{begin, std::max(begin, last == whole.end ? last : last / kPageBytes * kPageBytes), last};
}

char* bytes_at(uintptr_t address) { return reinterpret_cast<char*>(address); }  // NOLINT(performance-no-int-to-ptr)

void guard_edge(uintptr_t begin, uintptr_t end, bool is_written, const npu::Site* copy) {
    constexpr char kGarbage = 0x7A;
    if (begin >= end) return;
    Edge edge{.expected = {bytes_at(begin), end - begin}, .copy = npu::Location::of(copy)};
    if (is_written) edge.hidden = std::exchange(edge.expected, std::string(end - begin, kGarbage));
    if (is_written) std::ranges::copy(edge.expected, bytes_at(begin));
    const std::scoped_lock lock(registry().mutex);
    registry().edges.emplace(begin, std::move(edge));
}

void open_edges(const AddressUse& touch) {
    std::vector<npu::Location> disturbed;
    {
        const std::scoped_lock lock(registry().mutex);
        auto& edges = registry().edges;
        for (auto at = edges.lower_bound(touch.begin / kPageBytes * kPageBytes);
             at != edges.end() && at->first < touch.end;) {
            const auto& [begin, edge] = *at;
            if (begin + edge.expected.size() <= touch.begin) {
                ++at;
                continue;
            }
            if (std::string_view(bytes_at(begin), edge.expected.size()) != edge.expected)
                disturbed.push_back(edge.copy);
            std::ranges::copy(edge.hidden, bytes_at(begin));
            at = edges.erase(at);
        }
    }
    for (const npu::Location& copy : disturbed) {
        report({.kind = npu::FindingKind::race,
                .where = copy,
                .message = "this copy may still be running when host code changes its bytes",
                .fix = "call aclrtSynchronizeStream before the host uses the buffer again"});
    }
}

}  // namespace

void* allocate_pinned(size_t bytes) {
    auto pinned = std::make_unique<Pinned>(bytes);
    void* const address = pinned->memory.data();
    const std::scoped_lock lock(registry().mutex);
    registry().by_address[reinterpret_cast<uintptr_t>(address)] = std::move(pinned);
    return address;
}

void release_pinned(void* address) {
    const std::scoped_lock lock(registry().mutex);
    registry().by_address.erase(reinterpret_cast<uintptr_t>(address));
}

AddressUse pinned_around(const void* address) { return allocation_at(reinterpret_cast<uintptr_t>(address)); }

void guard_pinned(std::span<const AddressUse> touches, const npu::Site* copy) {
    for (const AddressUse& touch : touches) {
        const std::optional<Pages> pages = pages_of(touch);
        if (!pages) continue;
        const bool is_written = touch.use != AddressUse::Kind::read;
        guard_edge(touch.begin, pages->begin, is_written, copy);
        guard_edge(pages->end, pages->last, is_written, copy);
        protect(pages->begin, pages->end, is_written ? PROT_NONE : PROT_READ);
    }
}

void protect_pinned(std::span<const AddressUse> touches) {
    for (const bool is_written : {false, true}) {
        for (const AddressUse& touch : touches) {
            const auto pages = is_written == (touch.use != AddressUse::Kind::read) ? pages_of(touch) : std::nullopt;
            if (pages) protect(pages->begin, pages->end, is_written ? PROT_NONE : PROT_READ);
        }
    }
}

void open_pinned(std::span<const AddressUse> touches) {
    for (const AddressUse& touch : touches) {
        const AddressUse whole = allocation_at(touch.begin);
        if (whole.begin == 0) continue;
        protect(touch.begin / kPageBytes * kPageBytes, std::min(touch.end, whole.end), PROT_READ | PROT_WRITE);
        open_edges(touch);
    }
}

}  // namespace asctune::runtime
