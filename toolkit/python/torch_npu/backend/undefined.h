// Carries undefined elements from tensor to tensor as *marks*: floats that are NaN where an element is undefined, with
// the cause in their spare bits.
#pragma once

#include <ATen/ATen.h>

#include <optional>

namespace asctune::pytorch {

class Marks {
public:
    /// Nothing if every element of these tensors is defined, which is the usual case.
    static std::optional<Marks> for_inputs(const std::vector<at::Tensor>& tensors);

    /// A new tensor on the CPU, with the same sizes.
    [[nodiscard]] static at::Tensor of(const at::Tensor& tensor);
    /// Makes elements of a tensor on the device undefined, once the operator has written it.
    void pass_on(const at::Tensor& marks, const at::Tensor& result) const;

private:
    explicit Marks(uint32_t cause) : likeliest_cause_(cause) {}

    uint32_t likeliest_cause_;  ///< For a NaN whose spare bits arithmetic has lost.
};

/// Whether a tensor has elements that nobody has written.
bool has_unwritten(const at::Tensor& tensor);
void report_unwritten(const std::string& message);

}  // namespace asctune::pytorch
