#include "src/evaluate/experiment_folder.h"

#include "npu/record/experiment.h"
#include "src/project/cases/inputs.h"

namespace asctune {

ExperimentFolder::ExperimentFolder(const WorkUnit& unit, const fs::path& parent)
    : is_surveyed_(unit.candidate.contains(kSurveyFile)) {
    if (!unit.probe.empty() || (!is_surveyed_ && !unit.test_case.variation)) return;
    path_ = parent / "experiment";
    fs::create_directory(path_);
    const Variation variation = unit.test_case.variation.value_or(Variation());
    npu::Experiment experiment{.shared = variation.shared, .vector_cores = variation.vector_cores};
    for (const auto& [launch, buffer, data] : variation.fills) {
        const std::string name = fmt::format("fill-{}-{}.bin", launch, buffer);
        write_input(data, seed_from(name), path_ / name);
        experiment.fills.push_back({launch, buffer, path_ / name});
    }
    npu::write_experiment(path_, experiment);
}

Environment ExperimentFolder::with_survey(Environment environment) const {
    if (is_surveyed_) environment.insert(kSurveyEnvironment.begin(), kSurveyEnvironment.end());
    return environment;
}

Trail ExperimentFolder::trail() const {
    const auto text_of = [&](const char* name) {
        return is_surveyed_ && fs::exists(path_ / name) ? read_file(path_ / name) : "";
    };
    return {text_of(npu::kNotesFile), text_of(npu::kSitesFile)};
}

}  // namespace asctune
