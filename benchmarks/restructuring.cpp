// What the rewrites and the constants gain, without the shelf, on a first draft of a layer norm.
#include "benchmarks/tuned.h"

int main() {
    const nlohmann::json result = asctune::tuned(ASCTUNE_SOURCE_DIR "/benchmarks/normalisation_kernel");
    fmt::print("Modelled speed-up, geometric mean: {:.1f}x (at least 20)\n", result["geomean_speedup"].get<double>());
    for (const nlohmann::json& item : result["cases"])
        fmt::print("Case {}: {:.1f}x\n", item["id"].get<std::string>(), item["speedup"].get<double>());
    fmt::print("Unlisted shapes verified: {}\n", result["neighbours_verified"].dump());
}
