// Host memory from aclrtMallocHost. Only copies of such memory are asynchronous.
#pragma once

#include <span>

#include "npu/abi/types.h"
#include "npu/memory/task_use.h"

namespace asctune::runtime {

/// Throws std::bad_alloc.
void* allocate_pinned(size_t bytes);
void release_pinned(void* address);
/// The whole allocation that holds an address, or an empty touch.
npu::AddressUse pinned_around(const void* address);

/// Makes the host fault if it uses those of these bytes that are pinned, other than by reading what is only read.
/// Bytes that share a page with others cannot fault: they hold garbage while a copy writes them, and must not change.
void guard_pinned(std::span<const npu::AddressUse> touches, const npu::Site* copy);
/// Only makes their whole pages fault again, after these were opened for another copy.
void protect_pinned(std::span<const npu::AddressUse> touches);
void open_pinned(std::span<const npu::AddressUse> touches);

}  // namespace asctune::runtime
