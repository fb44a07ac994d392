#include "fallback.h"

#include <algorithm>

#include "copies.h"
#include "host_task.h"
#include "memory.h"
#include "passage.h"
#include "products.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace asctune::pytorch {
namespace {

c10::Device device_of(const Values& arguments) {
    for (const at::Tensor& tensor : tensors_in(arguments)) {
        if (is_on_device(tensor)) return tensor.device();
    }
    for (const c10::IValue& value : arguments) {
        if (value.isDevice() && value.toDevice().is_privateuseone()) return value.toDevice();
    }
    return at::kPrivateUse1;
}

/// `place` gives the tensor on the device that takes each new result.
Values execute(const c10::OperatorHandle& op, const Values& arguments, aclrtStream stream, const Change& place) {
    HostTask task;
    Values values;
    for (const c10::Argument& argument : op.schema().arguments()) {
        const c10::IValue& value = arguments[values.size()];
        if (value.isDevice()) {
            values.emplace_back(c10::Device(at::kCPU));
        } else if (value.isNone() && argument.name() == "generator") {
            values.emplace_back(device_generator());
        } else {
            const Role role = role_of(op, argument);
            values.push_back(changed(value, [&](const at::Tensor& tensor) { return task.view(tensor, role); }));
        }
    }
    const std::vector<at::Tensor> views = tensors_in(values);
    std::vector<std::pair<at::Tensor, at::Tensor>> resized;
    Passage passage(op, arguments, values);
    const bool has_run = task.run(op.schema().name().c_str(), stream, [&] {
        passage.run_on_marks();
        const bool multiplies = is_named(op, {"mm", "bmm", "addmm", "baddbmm", "convolution"});
        multiplies ? call_product(op, values) : op.callBoxed(values);
        for (const at::Tensor& view : views) {
            const at::Tensor original = task.original_of(view);
            if (original.defined() && original.sizes() != view.sizes()) resized.emplace_back(view.clone(), original);
        }
    });
    for (const auto& [result, original] : resized) copy_on(stream, result, original.resize_(result.sizes()));
    for (c10::IValue& value : values) {
        value = changed(value, [&](const at::Tensor& result) {
            if (at::Tensor original = task.original_of(result); original.defined()) return original;
            const auto is_result = [&](const at::Tensor& view) { return view.is_same(result); };
            if (std::any_of(views.begin(), views.end(), is_result)) return result;
            at::Tensor placed = place(result);
            copy_on(stream, result, placed);
            return placed;
        });
    }
    if (has_run) passage.pass_on(values);
    return values;
}

at::Tensor new_tensor_for(const at::Tensor& result) {
    return at::empty(result.sizes(), at::device(at::kPrivateUse1).dtype(result.dtype()));
}

/// Nothing runs during a capture, so the results' shapes come from PyTorch's tensors without data.
Values capture(const c10::OperatorHandle& op, const Values& arguments, aclrtStream stream) {
    std::vector<std::pair<at::Tensor, at::Tensor>> originals;
    Values values;
    for (const c10::IValue& value : arguments) {
        values.push_back(value.isDevice() ? c10::Device(at::kMeta) : changed(value, [&](const at::Tensor& tensor) {
            if (!is_on_device(tensor)) return tensor;
            const auto options = tensor.options().device(at::kMeta);
            return originals.emplace_back(at::empty_strided(tensor.sizes(), tensor.strides(), options), tensor).first;
        }));
    }
    op.callBoxed(values);
    std::vector<at::Tensor> results;
    for (c10::IValue& value : values) {
        value = changed(value, [&](const at::Tensor& shape) {
            for (const auto& [stand_in, original] : originals) {
                if (stand_in.is_same(shape))
                    return original.sizes() == shape.sizes() ? original : original.resize_(shape.sizes());
            }
            return results.emplace_back(new_tensor_for(shape));
        });
    }
    framework::capture(stream, op.schema().name().c_str(), [op, arguments, results](aclrtStream on) {
        size_t next = 0;
        execute(op, arguments, on, [&](const at::Tensor& /*result*/) { return results.at(next++); });
    });
    return values;
}

}  // namespace

void run_on_cpu(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
    const Values arguments = torch::jit::pop(*stack, op.schema().arguments().size());
    const c10::DeviceGuard guard(device_of(arguments));
    const c10_npu::NPUStream stream = c10_npu::getCurrentNPUStream();
    const bool has_tag = op.hasTag(at::Tag::data_dependent_output) || op.hasTag(at::Tag::dynamic_output_shape);
    const std::vector<at::Tensor> tensors = tensors_in(arguments);
    const auto is_mask = [](const at::Tensor& tensor) { return tensor.scalar_type() == at::kBool; };
    const bool host_waits =
        has_tag && (op.schema().name() != "aten::index" || std::any_of(tensors.begin() + 1, tensors.end(), is_mask));
    if (host_waits) stream.synchronize();
    aclmdlRI graph = nullptr;
    aclmdlRICaptureGetInfo(stream, nullptr, &graph);
    const Values results =
        graph != nullptr ? capture(op, arguments, stream) : execute(op, arguments, stream, new_tensor_for);
    if (host_waits) stream.synchronize();
    stack->insert(stack->end(), results.begin(), results.end());
}

}  // namespace asctune::pytorch
