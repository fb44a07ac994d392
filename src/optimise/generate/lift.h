// The formula that a kernel's instructions apply to the first element of its output.
#pragma once

#include "npu/record/probe.h"
#include "src/optimise/generate/graph/graph.h"

namespace asctune {

/// Where an input of a formula starts.
struct InputStart {
    uint32_t buffer = 0;
    bool is_second_half = false;  ///< It starts somewhere inside its allocation.

    auto operator<=>(const InputStart&) const = default;
};

/// Its inputs are the symbols "x0", "x1", ..., and its numbers "scalar0", "scalar1", ..., both in the order of their
/// use.
struct Lifted {
    generator::Expr formula;
    std::vector<InputStart> inputs;
    generator::Symbols scalars;
};

/// `result` is the type of the output. Nothing if the element passes through an instruction that a formula cannot hold.
/// Masks and counts are not in the flow, so the result is only a guess until it agrees with the kernel's outputs.
std::optional<Lifted> lift(std::span<const npu::FlowStep> flow, npu::DType result);

/// Common formulas of these inputs, in every order, for kernels that compute in ways that leave no flow.
std::vector<Lifted> common_formulas(std::vector<InputStart> inputs, npu::DType result);

/// The symbol for an input, in a formula with this type of result.
generator::Expr input_symbol(size_t number, npu::DType result);

}  // namespace asctune
