#include "passage.h"

#include <algorithm>
#include <cmath>

namespace asctune::pytorch {
namespace {

/// Each element of its result follows from the same elements of its inputs. PyTorch does not tag all of these.
bool is_pointwise(const c10::OperatorHandle& op) {
    return op.hasTag(at::Tag::pointwise) ||
           is_named(op, {"gelu", "elu", "leaky_relu", "softplus", "hardswish", "hardsigmoid", "hardtanh", "mish",
                         "floor_divide", "complex", "polar"});
}

/// Each element of its results follows from one slice along `dim`.
bool works_along_dim(const c10::OperatorHandle& op) {
    return is_named(
        op, {"sum",         "nansum", "mean", "prod",      "amax",          "amin",     "max",  "min",
             "argm",        "any",    "all",  "var",       "std",           "norm",     "cumm", "softmax",
             "log_softmax", "sort",   "topk", "logsumexp", "count_nonzero", "kthvalue", "mode", "linalg_vector_norm",
             "median"});
}

/// Its result is NaN wherever a NaN among its inputs counts.
bool spreads_nan(const c10::OperatorHandle& op) {
    return is_named(op, {"cat", "stack", "flip", "roll", "cumsum", "cumprod", "mm", "bmm", "addmm", "baddbmm", "addmv",
                         "glu", "native_layer_norm", "avg_pool", "reflection_pad", "replication_pad"}) ||
           op.schema().name() == "aten::convolution";
}

/// Empty for all of them.
std::vector<int64_t> dims_in(const c10::OperatorHandle& op, const Values& arguments) {
    const std::optional<int> index = op.schema().argumentIndexWithName("dim");
    if (!index || arguments[*index].isNone()) return {};
    const c10::IValue& dim = arguments[*index];
    return dim.isInt() ? std::vector{dim.toInt()} : dim.toIntVector();
}

/// The marks of all these tensors, broadcast against each other.
at::Tensor joint_marks(const std::vector<at::Tensor>& tensors) {
    at::Tensor joint = at::ones({}, at::kFloat);
    for (const at::Tensor& tensor : tensors) joint = joint * Marks::of(tensor);
    return joint;
}

Values marked_arguments(const c10::OperatorHandle& op, const Values& arguments, const Values& views) {
    Values values = views;
    for (size_t i = 0; i < values.size(); ++i) {
        const c10::Argument& argument = op.schema().arguments()[i];
        if (argument.name() == "nan") {
            // Garbage is seldom a NaN, so nan_to_num does not mend it.
            values[i] = std::nan("");
        } else if (argument.name() == "dtype" || argument.name() == "out_dtype") {
            values[i] = at::kFloat;
        } else if (*argument.type() == *c10::NumberType::get()) {
            // A product with a beta of 0 ignores its addend.
            if (argument.name() != "beta" || !values[i].toScalar().equal(0)) values[i] = 1;
        } else if (!steers(argument) && !tensors_in({arguments[i]}).empty()) {
            values[i] = changed(arguments[i], Marks::of);
        }
    }
    return values;
}

}  // namespace

Passage::Passage(const c10::OperatorHandle& op, const Values& arguments, const Values& views) : op_(op) {
    if (picks_elements(op)) {
        follow_picks(arguments, views);
        return;
    }
    Values read;
    for (size_t i = 0; i < arguments.size(); ++i) {
        if (role_of(op, op.schema().arguments()[i]) != Role::writes) read.push_back(arguments[i]);
    }
    const std::vector<at::Tensor> inputs = tensors_in(read);
    if (op.hasTag(at::Tag::inplace_view) || std::none_of(inputs.begin(), inputs.end(), has_unwritten)) return;
    if (follow_arithmetic(arguments, views, inputs)) {
        carrier_ = Marks::for_inputs(inputs);
    } else {
        report_unwritten(op.schema().name() + " reads elements that nobody has written");
    }
}

void Passage::follow_picks(const Values& arguments, const Values& views) {
    Values data;
    Values steering;
    for (size_t i = 0; i < arguments.size(); ++i) {
        const c10::Argument& argument = op_.schema().arguments()[i];
        if (!argument.is_out()) (steers(argument) ? steering : data).push_back(arguments[i]);
    }
    const std::vector<at::Tensor> masks = tensors_in(steering);
    if (std::any_of(masks.begin(), masks.end(), has_unwritten)) {
        if (is_named(op_, {"where", "masked_fill"})) {
            spread_ = joint_marks(masks);
            data.insert(data.end(), steering.begin(), steering.end());
        } else {
            report_unwritten(op_.schema().name() + " is steered by a mask or an index that nobody has written");
        }
    }
    carrier_ = Marks::for_inputs(tensors_in(data));
    if (carrier_) marks_ = marked_arguments(op_, arguments, views);
}

bool Passage::follow_arithmetic(const Values& arguments, const Values& views, const std::vector<at::Tensor>& inputs) {
    if (op_.hasTag(at::Tag::data_dependent_output)) return false;
    if (is_pointwise(op_)) {
        spread_ = joint_marks(inputs);
    } else if (spreads_nan(op_)) {
        marks_ = marked_arguments(op_, arguments, views);
    } else if (works_along_dim(op_)) {
        // Where all of the result is garbage, this is the place to say so.
        const at::Tensor slices = joint_marks(inputs).sum(dims_in(op_, arguments), true);
        if (slices.numel() > 1) spread_ = slices;
    }
    return spread_.defined() || !marks_.empty();
}

void Passage::run_on_marks() {
    if (!marks_.empty()) op_.callBoxed(marks_);
}

void Passage::pass_on(const Values& results) const {
    for (size_t i = 0; carrier_ && i < results.size(); ++i) {
        if (!results[i].isTensor() || !results[i].toTensor().defined()) continue;
        const at::Tensor& result = results[i].toTensor();
        if (!marks_.empty()) carrier_->pass_on(marks_[i].toTensor(), result);
        if (!spread_.defined()) continue;
        const bool lost_axes = spread_.dim() > result.dim();
        carrier_->pass_on(lost_axes ? spread_.reshape(result.sizes()) : spread_.expand(result.sizes()), result);
    }
}

}  // namespace asctune::pytorch
