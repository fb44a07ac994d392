// Device and pinned host memory, and copies between them.
#include <fmt/format.h>
#include <sys/mman.h>

#include <cstring>
#include <vector>

#include "toolkit/runtime/call.h"
#include "toolkit/runtime/process.h"

namespace asctune::runtime {
namespace {

using npu::Site;

constexpr size_t kHugePageBytes = size_t{2} << 20;
constexpr size_t kHostAlignment = 64;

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
    const std::string message = fmt::format("{} is asked for {} bytes, but its stated limit is {}", call, bytes, room);
    report(npu::FindingKind::api_misuse, site, message, "pass the size of the destination as the second argument");
    throw Failure{ACL_ERROR_INVALID_PARAM, message};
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

/// Huge pages spare a large buffer most of its page faults.
void* allocate_host(size_t bytes) {
    const bool is_large = bytes >= kHugePageBytes;
    void* memory = nullptr;
    require(::posix_memalign(&memory, is_large ? kHugePageBytes : kHostAlignment, bytes) == 0,
            "host memory is exhausted", ACL_ERROR_RT_MEMORY_ALLOCATION);
    if (is_large) ::madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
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
        require_accepted(card_for(devPtr).release(devPtr, site));
    });
}

aclError aclrtMallocHost(void** hostPtr, size_t size) {
    return acl_call([&](auto) {
        require(size > 0 && hostPtr != nullptr, "the size is 0, or the pointer for the result is null");
        *hostPtr = allocate_host(size);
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
        std::free(hostPtr);
    });
}

aclError aclrtGetMemInfo(aclrtMemAttr /*attr*/, size_t* free, size_t* total) {
    return acl_call([&](auto) {
        output(free) = chip().memory_bytes - current_card().allocated_bytes();
        output(total) = chip().memory_bytes;
    });
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
    return aclrtMemsetAsync(devPtr, maxCount, value, count, nullptr);
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
    return acl_call([&](const Site* site) {
        context_of(stream);
        require(devPtr != nullptr, "the pointer is null");
        require_room("aclrtMemset", count, maxCount, site);
        if (asctune::npu::Device* owner = owner_of(devPtr)) {
            require_accepted(owner->fill(devPtr, static_cast<uint8_t>(value), count, site));
        } else {
            std::memset(devPtr, value, count);
        }
    });
}

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind) {
    return aclrtMemcpyAsync(dst, destMax, src, count, kind, nullptr);
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
    return acl_call([&](const Site* site) {
        if (stream != nullptr) context_of(stream);
        require_room("aclrtMemcpy", count, destMax, site);
        copy(dst, src, count, kind, site);
    });
}

aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
    return aclrtMemcpy2dAsync(dst, dpitch, src, spitch, width, height, kind, nullptr);
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                            aclrtMemcpyKind kind, aclrtStream stream) {
    return acl_call([&](const Site* site) {
        context_of(stream);
        require(width <= dpitch && width <= spitch, "a row is wider than its pitch");
        for (size_t row = 0; row < height; ++row) {
            copy(static_cast<char*>(dst) + (row * dpitch), static_cast<const char*>(src) + (row * spitch), width, kind,
                 site);
        }
    });
}
