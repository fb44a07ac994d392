// A formula as Ascend C, in the form that the elementwise and broadcast templates take.
#pragma once

#include "npu/abi/types.h"
#include "src/optimise/generate/formula.h"

namespace asctune {

struct FormulaStyle {
    std::string name;
    Strings scalars;  ///< For each scalar, a field or a literal.
    Strings fields;
    bool on_integers = false;
    npu::Arch arch = npu::Arch::dav3510;
};

/// A class template over the types of the output and the inputs: a vector function on dav-3510, and calls on tensors
/// on dav-2201.
std::string formula_code(const ScalarFormula& formula, const FormulaStyle& style);

[[nodiscard]] bool can_write(const ScalarFormula& formula, bool on_integers, npu::Arch arch);

}  // namespace asctune
