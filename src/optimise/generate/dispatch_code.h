// The changes that make a program call the shelf where it may, and its own kernel elsewhere.
#pragma once

#include "src/optimise/generate/binding.h"
#include "src/optimise/generate/calls.h"

namespace asctune {

/// A project's launches of one kernel, and what may replace each.
struct Recognition {
    std::vector<LaunchScope> sites;
    std::vector<Dispatch> dispatches;
    Phrase why_not;  ///< If no site has a branch.

    /// Of the first branch. Empty if there is none.
    [[nodiscard]] std::string template_name() const;
};

struct Shelved {
    Sources files;
    TemplateUse use;
};

/// Tensors of fewer than `least_elements` stay with the user's kernel. No files if nothing fast can be generated.
Shelved write_dispatch(const Recognition& recognition, const Sources& sources, const npu::Chip& chip,
                       int64_t least_elements);

}  // namespace asctune
