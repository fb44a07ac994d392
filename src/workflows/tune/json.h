// Results as the JSON documents that docs/reports.md describes.
#pragma once

#include "src/optimise/search/study.h"
#include "src/support/json.h"

namespace asctune {

inline constexpr int kSchema = 1;

Json findings_json(const std::vector<npu::Finding>& findings);
/// `cores` is the chip's number of vector cores, or 0.
Json launches_json(std::span<const Launch> launches, uint32_t cores);
Json result_json(const CaseResult& result, uint32_t cores, bool with_launches);
/// For `verify`, `profile` and `analyze`.
Json cases_json(const Study& study, bool with_launches);
Json plans_json(const Study& study);
/// For `tune` and `confirm`.
Comparison comparison_from_json(const Json& plan, const Json& tuning);
std::vector<PlanStep> steps_from_json(const Json& list);
Json tuning_json(const Study& study);

/// `body` under its schema and status.
Json document_json(bool ok, Json body);

}  // namespace asctune
