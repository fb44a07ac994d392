// Device and pinned host memory, and copies between them.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <vector>

#include "toolkit/runtime/call.h"
#include "toolkit/runtime/graphs.h"
#include "toolkit/runtime/pinned_memory.h"
#include "toolkit/runtime/process.h"

namespace asctune::runtime {
namespace {

using npu::Site, npu::AddressUse;

npu::Device& current_card() { return card(current_context()->card); }

/// For an address that no card owns, the current one explains what is wrong with it.
npu::Device& card_for(const void* address) {
    npu::Device* owner = owner_of(address);
    return owner != nullptr ? *owner : current_card();
}

void require_accepted(bool accepted) {
    require(accepted, "the address range is not in device memory; see asctune's findings", ACL_ERROR_RT_PARAM_INVALID);
}

/// Programs seldom test the result of a copy, and would go on with data that never arrived.
void require_room(const char* call, size_t bytes, size_t room, const Site* site) {
    if (bytes <= room) return;
    refuse(ACL_ERROR_INVALID_PARAM, site,
           fmt::format("{} is asked for {} bytes, but its stated limit is {}", call, bytes, room),
           "pass the size of the destination as the second argument");
}

/// Like a card, it goes by where the addresses lie, and by `kind` only if neither is in device memory.
void copy(void* to, const void* from, size_t bytes, aclrtMemcpyKind kind, const Site* site) {
    if (bytes == 0) return;
    require(to != nullptr && from != nullptr, "the source or the destination is null");
    npu::Device* target = owner_of(to);
    npu::Device* source = owner_of(from);
    if (target == nullptr && source == nullptr) {
        if (kind == ACL_MEMCPY_HOST_TO_DEVICE || kind == ACL_MEMCPY_DEVICE_TO_DEVICE) target = &current_card();
        if (kind == ACL_MEMCPY_DEVICE_TO_HOST) source = &current_card();
    }
    if (target == nullptr && source == nullptr) {
        std::memmove(to, from, bytes);
    } else if (source == nullptr) {
        require_accepted(target->copy_to_device(to, from, bytes, site));
    } else if (target == nullptr) {
        require_accepted(source->copy_to_host(to, from, bytes, site));
    } else if (target == source) {
        require_accepted(target->copy_on_device(to, from, bytes, site));
    } else {
        std::vector<std::byte> staged(bytes);
        require_accepted(source->copy_to_host(staged.data(), from, bytes, site) &&
                         target->copy_to_device(to, staged.data(), bytes, site));
    }
}

AddressUse touch_of(const void* address, size_t bytes, AddressUse::Kind use) {
    const auto begin = reinterpret_cast<uintptr_t>(address);
    return {begin, begin + bytes, use};
}

bool is_pageable(const void* address) { return owner_of(address) == nullptr && pinned_around(address).begin == 0; }

/// The stream that a call is given, or nothing for one that the host does itself.
using Queue = std::optional<aclrtStream>;

/// Does `work` now, and gives it the place among the streams' tasks that a card would.
template <typename Work>
void in_order(const char* call, const Site* site, Queue queue, std::vector<AddressUse> touches, const Work& work) {
    const std::optional<StreamId> stream = queue ? std::optional(id_of(*queue)) : std::nullopt;
    const auto is_plain = [](const AddressUse& touch) {
        return is_pageable(reinterpret_cast<const void*>(touch.begin));  // NOLINT(performance-no-int-to-ptr)
    };
    std::erase_if(touches, [](const AddressUse& touch) { return touch.begin == touch.end; });
    // A copy of ordinary host memory returns only when it is done.
    const bool blocks = !touches.empty() && (is_plain(touches.front()) || is_plain(touches.back()));
    Task task{call, site, {std::move(touches)}};
    if (!stream) StreamOrder::all().do_on_host(task);
    open_pinned(task.use.touches);
    work();
    seal_cards();
    if (!stream) return;
    StreamOrder::all().submit(*stream, std::move(task));
    if (blocks) StreamOrder::all().wait_for_stream(*stream);
}

/// True if the call has gone into a graph. Throws if a capture rules it out.
bool is_left_to_graph(const char* call, const Site* site, Queue queue, std::initializer_list<const void*> addresses,
                      std::function<void(aclrtStream)> replay) {
    if (!queue) require_no_strict_capture(call, site);
    if (!queue || !is_captured(*queue)) return false;
    if (std::ranges::any_of(addresses, is_pageable)) {
        refuse(ACL_ERROR_RT_STREAM_CAPTURED, site,
               fmt::format("{} is captured with host memory that is not pinned", call),
               "take it from aclrtMallocHost, and keep it for each replay");
    }
    return capture(*queue, call, std::move(replay));
}

struct Rows {
    size_t width = 0;
    size_t height = 1;
    size_t to_pitch = width;
    size_t from_pitch = width;
};

void copy_rows(const char* call, const Site* site, Queue queue, void* to, const void* from, const Rows& rows,
               aclrtMemcpyKind kind) {
    require(rows.width <= rows.to_pitch && rows.width <= rows.from_pitch, "a row is wider than its pitch");
    const auto replay = [=](aclrtStream stream) { copy_rows(call, site, stream, to, from, rows, kind); };
    if (is_left_to_graph(call, site, queue, {to, from}, replay)) return;
    const auto row_to = [&](size_t row) { return static_cast<char*>(to) + (row * rows.to_pitch); };
    const auto row_from = [&](size_t row) { return static_cast<const char*>(from) + (row * rows.from_pitch); };
    std::vector<AddressUse> touches;
    for (size_t row = 0; row < rows.height; ++row) {
        touches.push_back(touch_of(row_from(row), rows.width, AddressUse::Kind::read));
        touches.push_back(touch_of(row_to(row), rows.width, AddressUse::Kind::write));
    }
    in_order(call, site, queue, std::move(touches), [&] {
        for (size_t row = 0; row < rows.height; ++row) copy(row_to(row), row_from(row), rows.width, kind, site);
    });
}

aclError copy_bytes(const char* call, Queue queue, void* to, size_t room, const void* from, size_t bytes,
                    aclrtMemcpyKind kind) {
    return acl_call([&](const Site* site) {
        require_room("aclrtMemcpy", bytes, room, site);
        copy_rows(call, site, queue, to, from, {bytes}, kind);
    });
}

void fill(const char* call, const Site* site, Queue queue, void* to, int32_t value, size_t bytes) {
    const auto replay = [=](aclrtStream stream) { fill(call, site, stream, to, value, bytes); };
    if (is_left_to_graph(call, site, queue, {to}, replay)) return;
    in_order(call, site, queue, {touch_of(to, bytes, AddressUse::Kind::write)}, [&] {
        if (npu::Device* owner = owner_of(to)) {
            require_accepted(owner->fill(to, static_cast<uint8_t>(value), bytes, site));
        } else {
            std::memset(to, value, bytes);
        }
    });
}

aclError fill_bytes(const char* call, Queue queue, void* to, size_t room, int32_t value, size_t bytes) {
    return acl_call([&](const Site* site) {
        current_context();
        require(to != nullptr, "the pointer is null");
        require_room("aclrtMemset", bytes, room, site);
        fill(call, site, queue, to, value, bytes);
    });
}

}  // namespace
}  // namespace asctune::runtime

using namespace asctune::runtime;

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
    return acl_call([&](const Site* site) {
        require(size > 0, "the size is 0");
        void*& memory = output(devPtr);
        memory = current_card().allocate(size, site);
        require(memory != nullptr, "device memory is exhausted", ACL_ERROR_RT_MEMORY_ALLOCATION);
        seal_cards();
    });
}

aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
    return aclrtMalloc(devPtr, size, policy);
}

aclError aclrtMallocCached(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
    return aclrtMalloc(devPtr, size, policy);
}

aclError aclrtFree(void* devPtr) {
    return acl_call([&](const Site* site) {
        require(devPtr != nullptr, "the pointer is null");
        asctune::npu::Device& owner = card_for(devPtr);
        in_order("aclrtFree", site, {}, {owner.allocation_at(devPtr)},
                 [&] { require_accepted(owner.release(devPtr, site)); });
    });
}

aclError aclrtMallocHost(void** hostPtr, size_t size) {
    return acl_call([&](auto) {
        require(size > 0 && hostPtr != nullptr, "the size is 0, or the pointer for the result is null");
        try {
            *hostPtr = allocate_pinned(size);
        } catch (const std::bad_alloc&) {
            throw Failure{ACL_ERROR_RT_MEMORY_ALLOCATION, "host memory is exhausted"};
        }
    });
}

aclError aclrtFreeHost(void* hostPtr) {
    return acl_call([&](const Site* site) {
        require(hostPtr != nullptr, "the pointer is null");
        if (owner_of(hostPtr) != nullptr) {
            report(asctune::npu::FindingKind::api_misuse, site, "aclrtFreeHost is given device memory",
                   "call aclrtFree");
            throw Failure{ACL_ERROR_RT_PARAM_INVALID, "the pointer is to device memory"};
        }
        const AddressUse whole = pinned_around(hostPtr);
        require(whole.begin == reinterpret_cast<uintptr_t>(hostPtr), "the pointer is not from aclrtMallocHost");
        in_order("aclrtFreeHost", site, {}, {whole}, [&] { release_pinned(hostPtr); });
    });
}

aclError aclrtGetMemInfo(aclrtMemAttr /*attr*/, size_t* free, size_t* total) {
    return acl_call([&](auto) {
        output(free) = chip().memory_bytes - current_card().allocated_bytes();
        output(total) = chip().memory_bytes;
    });
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
    return fill_bytes("aclrtMemset", std::nullopt, devPtr, maxCount, value, count);
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
    return fill_bytes("aclrtMemsetAsync", stream, devPtr, maxCount, value, count);
}

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind) {
    return copy_bytes("aclrtMemcpy", std::nullopt, dst, destMax, src, count, kind);
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
    return copy_bytes("aclrtMemcpyAsync", stream, dst, destMax, src, count, kind);
}

aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
    return acl_call([&](const Site* site) {
        current_context();
        copy_rows("aclrtMemcpy2d", site, std::nullopt, dst, src, {width, height, dpitch, spitch}, kind);
    });
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                            aclrtMemcpyKind kind, aclrtStream stream) {
    return acl_call([&](const Site* site) {
        copy_rows("aclrtMemcpy2dAsync", site, stream, dst, src, {width, height, dpitch, spitch}, kind);
    });
}
