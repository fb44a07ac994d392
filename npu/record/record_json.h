// The record as JSON. A key that is absent keeps its default, so fields can be added freely.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "npu/record/record.h"

namespace asctune::npu {

void to_json(nlohmann::json& /*json*/, const Location& /*value*/);
void from_json(const nlohmann::json& /*json*/, Location& /*value*/);
void to_json(nlohmann::json& /*json*/, const Finding& /*value*/);
void from_json(const nlohmann::json& /*json*/, Finding& /*value*/);
void to_json(nlohmann::json& /*json*/, const VectorDemand& /*value*/);
void from_json(const nlohmann::json& /*json*/, VectorDemand& /*value*/);
void to_json(nlohmann::json& /*json*/, const LaunchRecord& /*value*/);
void from_json(const nlohmann::json& /*json*/, LaunchRecord& /*value*/);
void to_json(nlohmann::json& /*json*/, const Capture& /*value*/);
void from_json(const nlohmann::json& /*json*/, Capture& /*value*/);

}  // namespace asctune::npu
