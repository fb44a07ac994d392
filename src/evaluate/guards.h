// What a run must satisfy beyond running cleanly: the right outputs, and all of the baseline's work.
#pragma once

#include "src/evaluate/work_unit.h"

namespace asctune {

struct Reference {
    std::vector<TensorFile> outputs;
    /// One output of a CPU run in the kernel's precision, or an empty path. Empty without a golden function.
    std::function<fs::path(size_t)> peer;
    std::set<size_t> ignored;  ///< Outputs of which only the size counts.
};

void check_precision(Outcome& outcome, const Reference& reference, const CheckConfig& rule);

/// Equal outputs do not prove equal work: with constant data, half of a reduction gives the same answer.
void check_work(CaseResult& result, const CaseResult& baseline, const Case& test_case);

/// Distinct bytes of global memory, over all launches.
double bytes_read(const CaseResult& result);
double bytes_written(const CaseResult& result);

}  // namespace asctune
