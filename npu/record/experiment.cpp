#include "npu/record/experiment.h"

#include <fstream>
#include <nlohmann/json.hpp>

namespace asctune::npu {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Experiment::Fill, launch, buffer, file)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Experiment, fills, shared, vector_cores)

namespace {
constexpr auto kExperimentFile = "experiment.json";
}

void write_experiment(const std::filesystem::path& folder, const Experiment& experiment) {
    std::ofstream(folder / kExperimentFile) << nlohmann::json(experiment);
}

Experiment read_experiment(const std::filesystem::path& folder) {
    return folder.empty() ? Experiment()
                          : nlohmann::json::parse(std::ifstream(folder / kExperimentFile)).get<Experiment>();
}

}  // namespace asctune::npu
