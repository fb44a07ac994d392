// What `tune` gains on a slow elementwise kernel, and how near its large cases come to the time of their bytes.
#include "benchmarks/tuned.h"
#include "npu/chips/chip.h"
#include "src/project/cases/cases_csv.h"

int main() {
    using namespace asctune;
    constexpr int64_t kLargeElements = 16'000'000;
    const fs::path project = ASCTUNE_SOURCE_DIR "/benchmarks/tuning_kernel";
    const nlohmann::json result = tuned(project);
    const double bytes_per_us = npu::load_chip(result["soc"]).hbm_nominal_gb_per_s * 1e3;
    fmt::print("Modelled speed-up, geometric mean: {:.1f}x (at least 10)\n", result["geomean_speedup"].get<double>());
    const std::vector<Case> cases = read_cases(project / "cases.csv");
    for (size_t i = 0; i < cases.size(); ++i) {
        if (cases[i].elements() < kLargeElements) continue;
        const auto bytes = static_cast<double>(cases[i].input_bytes() + cases[i].inputs.front().bytes());
        fmt::print("Case {}: {:.2f}x the time of its bytes at HBM speed (at most 1.25)\n", cases[i].id,
                   result["cases"][i]["best_us"].get<double>() * bytes_per_us / bytes);
    }
}
