// Seeing an order through on Slurm.
#pragma once

#include "src/evaluate/cluster/order.h"
#include "src/evaluate/cluster/slurm_options.h"

namespace asctune {

/// The results of all units. Each run of `together` stays in one job, and what lost jobs leave undone is sent again.
CaseResults run_on_slurm(Order order, size_t together, const SlurmOptions& options, Progress& progress);

/// Splits the runs of `together` units that start at `firsts` evenly over at most `most_tasks`, and keeps their order.
std::vector<std::vector<size_t>> share_out(const std::vector<size_t>& firsts, size_t together, size_t most_tasks);

}  // namespace asctune
