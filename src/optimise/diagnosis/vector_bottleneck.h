// The class of bottleneck that holds a kernel's vector functions back, and what to do about each.
#pragma once

#include "src/evaluate/targets/launch.h"
#include "src/support/text.h"

namespace asctune {

struct BottleneckClass {
    std::string_view id;
    Phrase name;
    Phrase structural_change;
};

/// In the order in which to try them when there is no evidence.
std::span<const BottleneckClass> bottleneck_classes();
/// Throws InputError for an unknown id.
const BottleneckClass& bottleneck_class(std::string_view id);

struct Bottleneck {
    std::string id;
    double share = 0;  ///< Of the time, that this limit alone would take. Limits overlap, so shares do not add up.
    Phrase evidence;
};

/// Strongest first. Empty if no vector function ran.
std::vector<Bottleneck> rank_bottlenecks(const npu::VectorDemand& demand);
/// Those of the vector functions, scaled to the core's time, among the launch's copies and use of UB.
std::vector<Bottleneck> rank_bottlenecks(const Launch& launch, uint32_t ub_bytes);

}  // namespace asctune
