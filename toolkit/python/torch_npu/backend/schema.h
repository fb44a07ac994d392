// What an operator's name and schema say about its arguments.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

#include <string_view>

#include "host_task.h"

namespace asctune::pytorch {

using Values = std::vector<c10::IValue>;
using Change = std::function<at::Tensor(const at::Tensor&)>;

/// Whether its name, without the namespace and leading underscores, begins with one of these.
bool is_named(const c10::OperatorHandle& op, std::initializer_list<std::string_view> starts);
bool picks_elements(const c10::OperatorHandle& op);
/// Whether an argument of such an operator says which elements it picks.
bool steers(const c10::Argument& argument);
Role role_of(const c10::OperatorHandle& op, const c10::Argument& argument);

/// The value with each of its tensors changed.
c10::IValue changed(const c10::IValue& value, const Change& change);
std::vector<at::Tensor> tensors_in(const Values& values);

}  // namespace asctune::pytorch
