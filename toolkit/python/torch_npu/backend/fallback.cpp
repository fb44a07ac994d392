#include "fallback.h"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "copies.h"
#include "host_task.h"
#include "memory.h"
#include "products.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"
#include "undefined.h"

namespace asctune::pytorch {
namespace {

using Values = std::vector<c10::IValue>;
using Change = std::function<at::Tensor(const at::Tensor&)>;

bool is_named(const c10::OperatorHandle& op, std::initializer_list<std::string_view> starts) {
    const std::string& name = op.schema().name();
    const size_t own = name.find_first_not_of(":_", name.find(':'));
    return std::any_of(starts.begin(), starts.end(),
                       [&](std::string_view start) { return name.compare(own, start.size(), start) == 0; });
}

bool picks_elements(const c10::OperatorHandle& op) {
    return is_named(op, {"index", "gather", "scatter", "masked_", "where", "take", "put", "embedding", "tril", "triu",
                         "nan_to_num"});
}

/// Whether an argument of such an operator says which elements it picks.
bool steers(const c10::Argument& argument) {
    static constexpr std::string_view kNames[]{"index",   "indices",    "mask",     "condition",
                                               "offsets", "offset2bag", "bag_size", "maximum_indices"};
    return std::find(std::begin(kNames), std::end(kNames), argument.name()) != std::end(kNames);
}

Role role_of(const c10::OperatorHandle& op, const c10::Argument& argument) {
    const bool picks = picks_elements(op) && !steers(argument);
    if (argument.alias_info() == nullptr || !argument.alias_info()->isWrite()) return picks ? Role::picks : Role::reads;
    if (argument.is_out() || is_named(op, {"fill_", "zero_", "uniform_", "normal_", "random_", "bernoulli_"}))
        return Role::writes;
    return picks ? Role::updates_some : Role::updates;
}

/// The value with each of its tensors changed.
c10::IValue changed(const c10::IValue& value, const Change& change) {
    if (value.isTensor()) return value.toTensor().defined() ? change(value.toTensor()) : value.toTensor();
    if (!value.isTensorList() && !value.isOptionalTensorList()) return value;
    c10::impl::GenericList list(value.toList().elementType());
    for (const c10::IValue& element : value.toListRef()) list.push_back(changed(element, change));
    return list;
}

std::vector<at::Tensor> tensors_in(const Values& values) {
    std::vector<at::Tensor> tensors;
    for (const c10::IValue& value : values)
        changed(value, [&](const at::Tensor& one) { return tensors.emplace_back(one); });
    return tensors;
}

c10::Device device_of(const Values& arguments) {
    for (const at::Tensor& tensor : tensors_in(arguments)) {
        if (is_on_device(tensor)) return tensor.device();
    }
    for (const c10::IValue& value : arguments) {
        if (value.isDevice() && value.toDevice().is_privateuseone()) return value.toDevice();
    }
    return at::kPrivateUse1;
}

/// Looks at the inputs of an operator that picks. Returns nothing unless it may pass undefined elements on.
std::optional<Marks> examine_inputs(const c10::OperatorHandle& op, const Values& arguments) {
    Values data;
    Values steering;
    for (size_t i = 0; i < arguments.size(); ++i) {
        const c10::Argument& argument = op.schema().arguments()[i];
        if (!argument.is_out()) (steers(argument) ? steering : data).push_back(arguments[i]);
    }
    const std::vector<at::Tensor> masks = tensors_in(steering);
    if (std::any_of(masks.begin(), masks.end(), has_unwritten)) {
        framework::report_uninitialized(
            (op.schema().name() + " is steered by a mask or an index that nobody has written").c_str(),
            "write every element of it first; torch.empty gives no zeros");
    }
    return Marks::for_inputs(tensors_in(data));
}

/// The arguments for the run on marks. `views` are those of the real run.
Values marked_arguments(const c10::OperatorHandle& op, const Values& arguments, const Values& views) {
    Values values = views;
    for (size_t i = 0; i < values.size(); ++i) {
        const c10::Argument& argument = op.schema().arguments()[i];
        if (argument.name() == "nan") {
            // Garbage is seldom a NaN, so nan_to_num does not mend it.
            values[i] = std::nan("");
        } else if (*argument.type() == *c10::NumberType::get()) {
            values[i] = 1;
        } else if (!steers(argument) && !tensors_in({arguments[i]}).empty()) {
            values[i] = changed(arguments[i], Marks::of);
        }
    }
    return values;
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
    const std::optional<Marks> carrier = picks_elements(op) ? examine_inputs(op, arguments) : std::nullopt;
    Values marks = carrier ? marked_arguments(op, arguments, values) : Values();
    const bool has_run = task.run(op.schema().name().c_str(), stream, [&] {
        if (carrier) op.callBoxed(marks);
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
    for (size_t i = 0; has_run && i < marks.size(); ++i) {
        if (marks[i].isTensor()) carrier->pass_on(marks[i].toTensor(), values[i].toTensor());
    }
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
