// One of PyTorch's own operators, run by the CPU on the memory of the device.
#pragma once

#include <ATen/ATen.h>

#include "framework/hosting.h"

namespace asctune::pytorch {

/// What a task does with a tensor. One that picks reads only some of its elements, and leaves them to Marks.
enum class Role { reads, picks, writes, updates, updates_some };

[[nodiscard]] inline bool is_on_device(const at::Tensor& tensor) {
    return tensor.defined() && tensor.device().is_privateuseone();
}

class HostTask {
public:
    /// A CPU tensor with the same elements, sizes and strides, whose data only `run` may touch. Any other than a
    /// tensor on the device is returned as it is.
    at::Tensor view(const at::Tensor& tensor, Role role);
    /// The host may not use this contiguous, pinned tensor until it has waited for the task.
    void hold(const at::Tensor& pinned, Role role);
    /// Takes its place on the stream, and is checked against the tasks of others. False if it could not run.
    bool run(const char* name, aclrtStream stream, const std::function<void()>& work);
    /// The tensor on the device that a view stands for, or shares its storage with. Undefined for other tensors.
    [[nodiscard]] at::Tensor original_of(const at::Tensor& view) const;

private:
    struct Shared {
        at::Tensor first;
        c10::Storage on_host;
        framework::MemoryUse use;
    };

    Shared& share(const at::Tensor& tensor);

    std::vector<Shared> storages_;
    std::vector<framework::MemoryUse> held_;
    std::vector<std::pair<at::Tensor, at::Tensor>> originals_;  ///< Each view, and its tensor.
};

}  // namespace asctune::pytorch
