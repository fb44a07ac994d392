// What every report says about its times.
#pragma once

#include "npu/chips/chip.h"
#include "src/evaluate/targets/target.h"

namespace asctune {

/// Where times come from, and how far to trust them.
Phrase time_source_statement(TimeSource source, const Launch& launch, const npu::Chip& chip, const Phrase& cache_state);

}  // namespace asctune
