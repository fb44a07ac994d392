#include "schema.h"

#include <algorithm>

namespace asctune::pytorch {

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

bool steers(const c10::Argument& argument) {
    static constexpr std::string_view kNames[]{"index",   "indices",    "mask",     "condition",
                                               "offsets", "offset2bag", "bag_size", "maximum_indices"};
    return std::find(std::begin(kNames), std::end(kNames), argument.name()) != std::end(kNames);
}

Role role_of(const c10::OperatorHandle& op, const c10::Argument& argument) {
    const bool picks = picks_elements(op) && !steers(argument);
    if (argument.alias_info() == nullptr || !argument.alias_info()->isWrite()) return picks ? Role::picks : Role::reads;
    if (argument.is_out() || is_named(op, {"fill_", "zero_", "uniform_", "normal_", "random_", "bernoulli_",
                                           "exponential_", "cauchy_", "log_normal_", "geometric_"}))
        return Role::writes;
    return picks ? Role::updates_some : Role::updates;
}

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

}  // namespace asctune::pytorch
