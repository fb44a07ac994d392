// A project's golden.py, run in a process of its own.
#pragma once

#include "src/project/precision/compare.h"

namespace asctune {

struct GoldenRequest {
    fs::path script;
    std::vector<fs::path> inputs;      ///< One for each of the case's.
    std::vector<DType> output_dtypes;  ///< The last one repeats. Empty: the type of input 0.
    DType float_type = DType::f64;     ///< What the function computes in.
    fs::path folder;                   ///< Takes the outputs.
    double timeout_s = 0;
};

/// The outputs, rounded to their types. Throws InputError if the function fails.
std::vector<TensorFile> run_golden(const GoldenRequest& request, const Case& test_case);

/// Replaces the inputs by what the script's `get_input` makes of them. Returns false if it has no such function.
bool run_get_input(const GoldenRequest& request, const Case& test_case, uint64_t seed);

}  // namespace asctune
