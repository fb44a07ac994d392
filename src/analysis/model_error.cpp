#include "src/analysis/model_error.h"

#include "npu/chips/chip.h"
#include "src/analysis/diagnosis.h"

namespace asctune {

double model_error(const Launch& launch) {
    constexpr double kUnmeasured = 0.15;
    constexpr double kShortLaunchUs = 10;
    const bool is_validated = std::ranges::any_of(npu::chip_names(), [&](const std::string& name) {
        return name == launch.soc && npu::load_chip(name).validated;
    });
    if (!is_validated || launch.estimated || launch.aic_us > 0) return kUnmeasured;
    if (launch.task_us < kShortLaunchUs) return 0.10;
    switch (diagnose(launch, 0).bound) {
        case Bound::vec:
        case Bound::scalar: return 0.12;
        default: return 0.07;
    }
}

}  // namespace asctune
