// Copies to, from and on the device.
#pragma once

#include <ATen/ATen.h>

namespace asctune::pytorch {

inline constexpr const char* kCopyTask = "aten::copy_";

/// Unless it is non-blocking, a copy to or from the host waits for the current stream. Otherwise the host may not use
/// a pinned tensor until it has waited.
at::Tensor copy_from(const at::Tensor& from, const at::Tensor& to, bool non_blocking);
/// Runs now on the given stream, also during a capture.
void copy_on(void* stream, const at::Tensor& from, const at::Tensor& to);

}  // namespace asctune::pytorch
