// The parts from which reports are put together.
#pragma once

#include "src/optimise/search/study.h"
#include "src/support/document/document.h"

namespace asctune {

/// Where the times come from, what the outputs were compared with, the rule for bounds, and the study's notes.
void add_method(Document& document, const Study& study);
/// PASS or FAIL for each case, with errors and thresholds, and then the causes.
void add_precision(Document& document, const Project& project, const CaseResults& results);
void add_warnings(Document& document, std::span<const npu::Finding> warnings);
/// The findings, the other causes of failure, and then the warnings.
void add_failures(Document& document, const CaseResults& results);
/// One row for each case, group by group.
void add_diagnoses(Document& document, const Project& project, const CaseResults& results);
/// One row for each kernel. Of launches that repeat, the one with the median time stands for all.
void add_launches(Document& document, std::span<const Launch> launches, uint32_t cores);
void add_critical_path(Document& document, const Launch& launch, const fs::path& root);
/// Each full barrier, with what could stand in its place.
void add_barriers(Document& document, const Launch& launch, const fs::path& root);

void add_probes(Document& document, const Study& study);
/// Each rewrite and the shelf, with what it gained or why it was left.
void add_considered(Document& document, const Study& study);
/// On what inputs a plan was compared with the original, and under which condition it runs.
void add_held_to(Document& document, const Plan& plan);
void add_plan(Document& document, const Study& study, const Plan& plan);
/// Each case's bottleneck, plan, times and speed-up, in the columns that the tuning workflow prescribes.
void add_case_coverage(Document& document, const Study& study, const Plan* plan);
/// The baseline and every plan, side by side.
void add_comparison(Document& document, const Study& study);
void add_attempts(Document& document, const Study& study);

}  // namespace asctune
