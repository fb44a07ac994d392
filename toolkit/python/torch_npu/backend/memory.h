// The storage of tensors: one allocation of the virtual NPU for each, so that its bounds are checked exactly.
#pragma once

#include <ATen/ATen.h>

#include "acl/acl.h"

namespace asctune::pytorch {

/// How a storage holds its elements, if not in the order that the strides give.
struct Layout {
    int64_t format = ACL_FORMAT_ND;
    std::vector<int64_t> sizes;  ///< Of the tensor that it was made for.
    at::ScalarType type = at::kByte;
};

c10::Allocator* device_allocator();
/// Null for a tensor whose memory is not from that allocator.
Layout* layout_of(const at::Tensor& tensor);
void resize_storage(const c10::Storage& storage, size_t bytes);
/// Another stream than its own uses the tensor, so its memory is not reused before that work has ended.
void record_stream(at::Tensor& tensor, c10::Stream stream);
bool is_pinned(const void* data);

/// Now and at most, over all devices.
std::vector<int64_t> allocated_bytes(bool resets_peak);
/// Frees what only the graph has kept alive of the memory that was allocated during its capture.
void release_pool(aclmdlRI graph);

/// The source of random numbers for tensors on the device, which leaves the CPU's sequence alone.
const at::Generator& device_generator();

}  // namespace asctune::pytorch
