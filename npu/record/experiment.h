// Running a whole program in conditions that its host code never sets up, to see whether two versions still agree.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace asctune::npu {

/// Allocations are counted from 0 in the order in which they are made, and so are launches.
struct Experiment {
    /// A file whose bytes go to the start of an allocation, just before a launch.
    struct Fill {
        uint32_t launch = 0;
        uint32_t buffer = 0;
        std::string file;
    };

    std::vector<Fill> fills;
    /// None, or two allocations. The host gets the first again when it asks for the second, and so works in place.
    std::vector<uint32_t> shared;
    uint32_t vector_cores = 0;  ///< 0: the chip's own number.
};

/// What a surveyed program leaves in the experiment's folder: a line for each launch, and one for each site.
inline constexpr auto kNotesFile = "notes.txt";
inline constexpr auto kSitesFile = "sites.txt";

void write_experiment(const std::filesystem::path& folder, const Experiment& experiment);
/// One that changes nothing, if `folder` is empty.
Experiment read_experiment(const std::filesystem::path& folder);

}  // namespace asctune::npu
