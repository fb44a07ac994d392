// Which elements of an operator's results come from undefined elements of its inputs.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

#include "schema.h"
#include "undefined.h"

namespace asctune::pytorch {

class Passage {
public:
    /// Reports an operator that uses unwritten elements in a way that cannot be followed. `views` are the arguments of
    /// its run on the CPU.
    Passage(const c10::OperatorHandle& op, const Values& arguments, const Values& views);

    /// Belongs in the operator's task and before it, as it reads the masks and indices.
    void run_on_marks();
    /// Call it once the results are on the device.
    void pass_on(const Values& results) const;

private:
    void follow_picks(const Values& arguments, const Values& views);
    bool follow_arithmetic(const Values& arguments, const Values& views, const std::vector<at::Tensor>& inputs);

    const c10::OperatorHandle& op_;
    std::optional<Marks> carrier_;
    Values marks_;       ///< The arguments for a run on marks, and then its results.
    at::Tensor spread_;  ///< Marks that all results get, by broadcasting or without their reduced axes.
};

}  // namespace asctune::pytorch
