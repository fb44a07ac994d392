// A scorecard as JSON: in the benchmark's layout, and in ours.
#pragma once

#include "src/workflows/cann_bench/score.h"
#include "src/workflows/tune/json.h"

namespace asctune {

Json result_file_json(const Task& task, const Scorecard& card, const std::string& chip, std::time_t now);
/// Takes the verdicts and times of a result file that the benchmark's evaluator wrote.
void apply_result_file(const fs::path& file, Scorecard& card);

Json score_json(const Scorecard& card);

}  // namespace asctune
