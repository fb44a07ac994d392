#pragma once

#include <string>

namespace asctune {

/// Anything else, such as an account or a time limit, comes from Slurm's own SBATCH_ variables.
struct SlurmOptions {
    std::string partition;
    std::string gres;
    size_t most_tasks = 64;
};

}  // namespace asctune
