// What PyTorch asks of a device: making, viewing and copying tensors. The CPU does the rest.
#include <ATen/EmptyTensor.h>
#include <ATen/NativeFunctions.h>
#include <torch/library.h>

#include "copies.h"
#include "fallback.h"
#include "host_task.h"
#include "memory.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace asctune::pytorch {
namespace {

using std::optional;

constexpr c10::DispatchKeySet kDeviceKeys(c10::DispatchKey::PrivateUse1);

at::Tensor empty(c10::IntArrayRef sizes, optional<at::ScalarType> type, optional<at::Layout> /*layout*/,
                 optional<at::Device> device, optional<bool> /*pinned*/, optional<at::MemoryFormat> format) {
    const c10::OptionalDeviceGuard guard(device);
    return at::detail::empty_generic(sizes, device_allocator(), kDeviceKeys, c10::dtype_or_default(type), format);
}

at::Tensor empty_strided(c10::IntArrayRef sizes, c10::IntArrayRef strides, optional<at::ScalarType> type,
                         optional<at::Layout> /*layout*/, optional<at::Device> device, optional<bool> /*pinned*/) {
    const c10::OptionalDeviceGuard guard(device);
    return at::detail::empty_strided_generic(sizes, strides, device_allocator(), kDeviceKeys,
                                             c10::dtype_or_default(type));
}

/// Where the CPU would keep a tensor's strides, a card makes a contiguous one.
at::MemoryFormat not_preserved(optional<at::MemoryFormat> format) {
    return format == at::MemoryFormat::Preserve ? at::MemoryFormat::Contiguous
                                                : format.value_or(at::MemoryFormat::Contiguous);
}

at::Tensor empty_like(const at::Tensor& tensor, optional<at::ScalarType> type, optional<at::Layout> layout,
                      optional<at::Device> device, optional<bool> pinned, optional<at::MemoryFormat> format) {
    return at::native::empty_like(tensor, type, layout, device, pinned, not_preserved(format));
}

at::Tensor clone(const at::Tensor& tensor, optional<at::MemoryFormat> format) {
    return at::native::clone(tensor, not_preserved(format));
}

at::Tensor to_copy(const at::Tensor& tensor, optional<at::ScalarType> type, optional<at::Layout> layout,
                   optional<at::Device> device, optional<bool> pinned, bool non_blocking,
                   optional<at::MemoryFormat> format) {
    if (is_on_device(tensor) && !format) format = at::MemoryFormat::Contiguous;
    return at::native::_to_copy(tensor, type, layout, device, pinned, non_blocking, format);
}

void make_room(const at::Tensor& tensor) {
    const size_t bytes = at::detail::computeStorageNbytes(tensor.sizes(), tensor.strides(), tensor.element_size(),
                                                          tensor.storage_offset());
    if (bytes > tensor.storage().nbytes()) resize_storage(tensor.storage(), bytes);
}

const at::Tensor& resize(const at::Tensor& tensor, c10::IntArrayRef sizes, optional<at::MemoryFormat> format) {
    if (tensor.sizes() != sizes) tensor.unsafeGetTensorImpl()->set_sizes_contiguous(sizes);
    if (format) tensor.unsafeGetTensorImpl()->empty_tensor_restride(not_preserved(format));
    make_room(tensor);
    return tensor;
}

at::Tensor& set_storage(at::Tensor& tensor, c10::Storage storage, int64_t offset, c10::IntArrayRef sizes,
                        c10::IntArrayRef strides) {
    TORCH_CHECK(storage.device_type() == at::kPrivateUse1, "the storage is not on the NPU");
    c10::TensorImpl& impl = *tensor.unsafeGetTensorImpl();
    impl.set_storage_keep_dtype(std::move(storage));
    impl.set_storage_offset(offset);
    strides.empty() ? impl.set_sizes_contiguous(sizes) : impl.set_sizes_and_strides(sizes, strides);
    make_room(tensor);
    return tensor;
}

at::Tensor copy_and_resize(const at::Tensor& from, const at::Tensor& to) {
    return copy_from(from, to.resize_(from.sizes()), false);
}

torch::CppFunction on_cpu() { return torch::CppFunction::makeFromBoxedFunction<run_on_cpu>(); }

/// PyTorch would compose these from other operators, more slowly and with the strides of their inputs.
bool is_better_whole(const c10::OperatorHandle& op) {
    using Key = c10::DispatchKey;
    const bool is_composed = op.hasKernelForDispatchKey(Key::CompositeExplicitAutograd) ||
                             op.hasKernelForDispatchKey(Key::CompositeExplicitAutogradNonFunctional);
    return is_composed && op.hasKernelForDispatchKey(Key::CPU) && !op.hasKernelForDispatchKey(Key::PrivateUse1) &&
           !op.hasTag(at::Tag::inplace_view);
}

}  // namespace

TORCH_LIBRARY_IMPL(_, PrivateUse1, library) { library.fallback(on_cpu()); }

// Operators that say nothing about their gradients need this, which older versions of PyTorch lack.
TORCH_LIBRARY_IMPL(_, AutogradPrivateUse1, library) {
    if (!c10::Dispatcher::singleton().hasBackendFallbackForDispatchKey(c10::DispatchKey::AutogradPrivateUse1))
        library.fallback(torch::CppFunction::makeFallthrough());
}

// A copy resolves these views itself. PyTorch would first resolve them by another copy, without end.
TORCH_LIBRARY_IMPL(aten, Conjugate, library) { library.impl("_copy_from", torch::CppFunction::makeFallthrough()); }
TORCH_LIBRARY_IMPL(aten, Negative, library) { library.impl("_copy_from", torch::CppFunction::makeFallthrough()); }

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
    library.impl("empty.memory_format", empty);
    library.impl("empty_strided", empty_strided);
    library.impl("empty_like", empty_like);
    library.impl("clone", clone);
    library.impl("_to_copy", to_copy);
    library.impl("_copy_from", copy_from);
    library.impl("_copy_from_and_resize", copy_and_resize);
    library.impl("resize_", resize);
    library.impl("set_.source_Storage_storage_offset", set_storage);
    library.impl("set_.source_Storage", static_cast<at::Tensor& (*)(at::Tensor&, at::Storage)>(at::native::set_));
    library.impl("set_.source_Tensor", at::native::set_tensor_);
    library.impl("is_set_to", at::native::is_set_to);
    library.impl("record_stream", record_stream);
    library.impl("as_strided", at::native::as_strided_tensorimpl);
    library.impl("view", at::native::view);
    library.impl("_reshape_alias", at::native::_reshape_alias);
    library.impl("unfold", at::native::unfold);
    library.impl("view_as_real", at::native::view_as_real);
    library.impl("view_as_complex", at::native::view_as_complex);
    // These would look for a kernel of the device's own.
    for (const char* name : {"convolution", "_convolution", "convolution_backward"}) library.impl(name, on_cpu());
    for (const c10::OperatorName& name : c10::Dispatcher::singleton().getAllOpNames()) {
        const auto op = c10::Dispatcher::singleton().findSchema(name);
        if (op && name.getNamespace() == "aten" && is_better_whole(*op))
            library.impl(c10::toString(name).c_str(), on_cpu());
    }
}

}  // namespace asctune::pytorch
