#include "undefined.h"

#include <ATen/EmptyTensor.h>

#include <algorithm>

#include "formats.h"
#include "host_task.h"

namespace asctune::pytorch {
namespace {

using framework::Undefined;

constexpr uint32_t kQuietNan = 0x7FC00000;
constexpr uint32_t kMarked = 0x00200000;  ///< Tells our NaN from one that arithmetic has made.
constexpr uint32_t kCauseBits = kMarked - 1;

/// The elements of its storage from a tensor's first to its last.
int64_t span_of(const at::Tensor& tensor) {
    return static_cast<int64_t>(at::detail::computeStorageNbytes(tensor.sizes(), tensor.strides(), 1));
}

/// They count from its first element. A tiled tensor is read as a whole, so it passes none on.
std::vector<Undefined> undefined_around(const at::Tensor& tensor) {
    if (!is_on_device(tensor) || tensor.numel() == 0 || is_tiled(tensor)) return {};
    return framework::undefined_in(tensor.const_data_ptr(), 0, span_of(tensor) * tensor.element_size());
}

uint32_t* bits_of(const at::Tensor& marks) { return static_cast<uint32_t*>(marks.mutable_data_ptr()); }

}  // namespace

std::optional<Marks> Marks::for_inputs(const std::vector<at::Tensor>& tensors) {
    std::optional<uint32_t> cause;
    for (const at::Tensor& tensor : tensors) {
        for (const Undefined& part : undefined_around(tensor)) cause = std::max(cause.value_or(0), part.cause);
    }
    return cause ? std::optional(Marks(*cause)) : std::nullopt;
}

at::Tensor Marks::of(const at::Tensor& tensor) {
    const std::vector<Undefined> parts = undefined_around(tensor);
    if (parts.empty()) return at::ones(tensor.sizes(), at::kFloat);
    const at::Tensor all = at::ones({span_of(tensor)}, at::kFloat);
    const int64_t size = tensor.element_size();
    for (const auto& [begin, end, cause] : parts)
        std::fill(bits_of(all) + begin / size, bits_of(all) + (end + size - 1) / size, kQuietNan | kMarked | cause);
    return all.as_strided(tensor.sizes(), tensor.strides()).contiguous();
}

void Marks::pass_on(const at::Tensor& marks, const at::Tensor& result) const {
    if (!is_on_device(result) || result.numel() == 0 || is_tiled(result) || marks.scalar_type() != at::kFloat ||
        marks.sizes() != result.sizes())
        return;
    const at::Tensor all = at::ones({span_of(result)}, at::kFloat);
    all.as_strided(result.sizes(), result.strides()).copy_(marks);
    const uint32_t* const bits = bits_of(all);
    const int64_t size = result.element_size();
    std::vector<Undefined> parts;
    for (int64_t i = 0, count = all.numel(); i < count; ++i) {
        if ((bits[i] & kQuietNan) != kQuietNan) continue;
        const uint32_t own = bits[i] & kCauseBits;
        const uint32_t cause = (bits[i] & kMarked) != 0 && own <= likeliest_cause_ ? own : likeliest_cause_;
        if (parts.empty() || parts.back().end != i * size || parts.back().cause != cause)
            parts.push_back({i * size, i * size, cause});
        parts.back().end += size;
    }
    framework::mark_undefined(result.const_data_ptr(), parts);
}

bool has_unwritten(const at::Tensor& tensor) {
    if (undefined_around(tensor).empty()) return false;
    return Marks::of(tensor).view(at::kInt).eq(int64_t{kQuietNan | kMarked}).any().item<bool>();
}

void report_unwritten(const std::string& message) {
    framework::report_uninitialized(message.c_str(),
                                    "write them first, or slice them away; torch.empty gives no zeros");
}

}  // namespace asctune::pytorch
