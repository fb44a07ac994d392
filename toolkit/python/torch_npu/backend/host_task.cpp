#include "host_task.h"

#include <algorithm>

#include "formats.h"

namespace asctune::pytorch {
namespace {

using framework::Runs;

/// The bytes of its storage that a tensor's elements take.
std::vector<Runs> runs_of(const at::Tensor& tensor) {
    if (tensor.numel() == 0) return {};
    if (is_tiled(tensor)) return {{0, static_cast<int64_t>(tensor.storage().nbytes()), 0, 1}};
    struct Axis {
        int64_t step, count;
    };
    std::vector<Axis> axes;
    for (int64_t dim = 0; dim < tensor.dim(); ++dim) {
        if (tensor.size(dim) > 1) axes.push_back({tensor.stride(dim) * tensor.element_size(), tensor.size(dim)});
    }
    std::sort(axes.begin(), axes.end(), [](const Axis& a, const Axis& b) { return a.step < b.step; });
    Runs inner{tensor.storage_offset() * tensor.element_size(), tensor.element_size(), 0, 1};
    auto axis = axes.begin();
    for (; axis != axes.end() && axis->step <= inner.length; ++axis) inner.length += axis->step * (axis->count - 1);
    if (axis != axes.end()) inner.step = axis->step;
    for (; axis != axes.end() && axis->step == inner.step * inner.count; ++axis) inner.count *= axis->count;
    std::vector<Runs> all{inner};
    for (; axis != axes.end(); ++axis) {
        const size_t known = all.size();
        for (size_t i = known; i < known * axis->count; ++i) {
            all.push_back(all[i - known]);
            all.back().begin += axis->step;
        }
    }
    return all;
}

at::Tensor tensor_on(c10::Storage storage, c10::DispatchKey key, const at::Tensor& like) {
    auto tensor = at::detail::make_tensor<c10::TensorImpl>(std::move(storage), c10::DispatchKeySet(key), like.dtype());
    tensor.unsafeGetTensorImpl()->set_sizes_and_strides(like.sizes(), like.strides(), like.storage_offset());
    tensor._set_conj(like.is_conj());
    tensor._set_neg(like.is_neg());
    return tensor;
}

}  // namespace

HostTask::Shared& HostTask::share(const at::Tensor& tensor) {
    const c10::Storage& storage = tensor.storage();
    for (Shared& shared : storages_) {
        if (shared.first.storage().is_alias_of(storage)) return shared;
    }
    void* const memory = const_cast<void*>(storage.data());
    c10::Allocator* const allocator = c10::GetAllocator(at::kCPU);
    c10::DataPtr data = is_tiled(tensor) ? allocator->allocate(storage.nbytes()) : c10::DataPtr(memory, at::kCPU);
    c10::Storage on_host(c10::Storage::use_byte_size_t(), storage.nbytes(), std::move(data), allocator, true);
    return storages_.emplace_back(Shared{tensor, std::move(on_host), {memory}});
}

at::Tensor HostTask::view(const at::Tensor& tensor, Role role) {
    if (!is_on_device(tensor)) return tensor;
    Shared& shared = share(tensor);
    const std::vector<Runs> runs = runs_of(tensor);
    const auto add_to = [&](std::vector<Runs>& list) { list.insert(list.end(), runs.begin(), runs.end()); };
    if (role == Role::picks || role == Role::updates_some || is_tiled(tensor)) {
        add_to(shared.use.picked);
    } else if (role != Role::writes) {
        add_to(shared.use.read);
    }
    if (is_tiled(tensor) && role != Role::writes) shared.use.read = runs_in_tiles(*layout_of(tensor));
    if (role != Role::reads && role != Role::picks) add_to(shared.use.written);
    // An operator tells that two arguments are one tensor by their identity.
    for (const auto& [view, original] : originals_) {
        if (original.is_same(tensor)) return view;
    }
    return originals_.emplace_back(tensor_on(shared.on_host, c10::DispatchKey::CPU, tensor), tensor).first;
}

void HostTask::hold(const at::Tensor& pinned, Role role) {
    framework::MemoryUse& use = held_.emplace_back(framework::MemoryUse{pinned.data_ptr()});
    (role == Role::writes ? use.written : use.read).push_back({0, static_cast<int64_t>(pinned.nbytes()), 0, 1});
}

bool HostTask::run(const char* name, aclrtStream stream, const std::function<void()>& work) {
    std::vector<framework::MemoryUse> uses = held_;
    for (const Shared& shared : storages_) uses.push_back(shared.use);
    return framework::run_on_host(stream, name, uses, [&] {
        for (const auto& [tensor, on_host, use] : storages_) {
            if (is_tiled(tensor)) untile(*layout_of(tensor), use.memory, on_host.mutable_data());
        }
        work();
        for (const auto& [tensor, on_host, use] : storages_) {
            if (is_tiled(tensor) && !use.written.empty()) tile(*layout_of(tensor), on_host.mutable_data(), use.memory);
        }
    });
}

at::Tensor HostTask::original_of(const at::Tensor& view) const {
    for (const auto& [known, original] : originals_) {
        if (known.is_same(view)) return original;
    }
    for (const Shared& shared : storages_) {
        if (view.has_storage() && shared.on_host.is_alias_of(view.storage()))
            return tensor_on(shared.first.storage(), c10::DispatchKey::PrivateUse1, view);
    }
    return {};
}

}  // namespace asctune::pytorch
