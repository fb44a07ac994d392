// Timelines in the Chrome trace format, which ui.perfetto.dev opens.
#pragma once

#include <string>

#include "src/evaluate/targets/launch.h"

namespace asctune {

/// A process for each core and a thread for each pipe. Launches follow one another, and cards lie side by side.
std::string perfetto_trace(std::span<const Launch> launches);

}  // namespace asctune
