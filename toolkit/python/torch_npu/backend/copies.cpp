#include "copies.h"

#include "formats.h"
#include "host_task.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"
#include "undefined.h"

namespace asctune::pytorch {
namespace {

bool is_plain_bytes(const at::Tensor& tensor) {
    return tensor.is_contiguous() && !is_tiled(tensor) && !tensor.is_conj() && !tensor.is_neg();
}

/// Any other tensor on the host goes through a temporary, so the call itself uses it.
bool is_copied_directly(const at::Tensor& host, const at::Tensor& device) {
    return host.is_cpu() && host.numel() > 0 && is_plain_bytes(host) && host.dtype() == device.dtype() &&
           host.sizes() == device.sizes() && is_pinned(host.const_data_ptr());
}

/// A graph has only the address of host memory, so it does not keep a tensor there alive.
class HeldByGraph {
public:
    explicit HeldByGraph(const at::Tensor& tensor) : storage_(tensor.storage().getWeakStorageImpl()) {
        tensor_ = is_on_device(tensor) ? tensor
                                       : at::from_blob(tensor.data_ptr(), tensor.sizes(), tensor.strides(),
                                                       at::dtype(tensor.scalar_type()));
    }

    [[nodiscard]] bool is_freed() const { return storage_.expired(); }
    [[nodiscard]] const at::Tensor& tensor() const { return tensor_; }

private:
    c10::weak_intrusive_ptr<c10::StorageImpl> storage_;
    at::Tensor tensor_;
};

void replay_copy(aclrtStream stream, const HeldByGraph& from, const HeldByGraph& to) {
    if (!from.is_freed() && !to.is_freed()) return copy_on(stream, from.tensor(), to.tensor());
    framework::report_misuse("a graph replays a copy whose tensor on the host has been freed since the capture",
                             "keep that tensor for as long as the graph, or copy it before the capture");
}

}  // namespace

void copy_on(void* stream, const at::Tensor& from, const at::Tensor& to) {
    HostTask task;
    const bool passes_on = is_on_device(from) && is_on_device(to) && !is_tiled(to);
    const bool only_moves = passes_on && from.dtype() == to.dtype();
    // Garbage of any other type stands out on the host, but this would pass for a comparison that holds.
    if (!is_on_device(to) && (from.scalar_type() == at::kBool || to.scalar_type() == at::kBool) && has_unwritten(from))
        report_unwritten("the host gets truth values from elements that nobody has written");
    const std::optional<Marks> carrier = passes_on ? Marks::for_inputs({from}) : std::nullopt;
    const at::Tensor marks = carrier ? Marks::of(from) : at::Tensor();
    const at::Tensor source = task.view(from, only_moves ? Role::picks : Role::reads);
    const at::Tensor target = task.view(to, Role::writes);
    if (is_copied_directly(from, to)) task.hold(from, Role::reads);
    if (is_copied_directly(to, from)) task.hold(to, Role::writes);
    const bool has_run = task.run(kCopyTask, stream, [&] { target.copy_(source); });
    if (has_run && carrier) carrier->pass_on(marks.expand(to.sizes()), to);
}

at::Tensor copy_from(const at::Tensor& from, const at::Tensor& to, bool non_blocking) {
    if (to.numel() == 0) return to;
    const c10::DeviceGuard guard(is_on_device(to) ? to.device() : from.device());
    const c10_npu::NPUStream stream = c10_npu::getCurrentNPUStream();
    if (from.device() == to.device()) {
        if (is_plain_bytes(from) && is_plain_bytes(to) && from.dtype() == to.dtype() && from.sizes() == to.sizes()) {
            // This way, what is undefined in the source stays so in the copy.
            device_allocator()->copy_data(to.data_ptr(), from.data_ptr(), to.nbytes());
            return to;
        }
        non_blocking = true;
    } else if (is_on_device(from) && is_on_device(to)) {
        c10_npu::getCurrentNPUStream(from.device().index()).synchronize();
        non_blocking = false;
    }
    if (!non_blocking) stream.synchronize();
    aclmdlRI graph = nullptr;
    aclmdlRICaptureGetInfo(stream, nullptr, &graph);
    if (graph != nullptr) {
        framework::capture(stream, kCopyTask, [source = HeldByGraph(from), target = HeldByGraph(to)](auto on) {
            replay_copy(on, source, target);
        });
    } else {
        copy_on(stream, from, to);
    }
    if (!non_blocking) stream.synchronize();
    return to;
}

}  // namespace asctune::pytorch
