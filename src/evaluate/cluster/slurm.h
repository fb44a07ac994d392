// One job array, through Slurm's own commands.
#pragma once

#include "src/evaluate/cluster/slurm_options.h"
#include "src/support/process.h"

namespace asctune {

/// An exception that passes it, such as Ctrl-C, cancels its jobs.
class JobArray {
public:
    /// Submits `tasks` copies of `command`, which keep their logs in `folder`. Throws InputError if Slurm refuses.
    JobArray(const SlurmOptions& options, const fs::path& folder, const Strings& command, size_t tasks);
    ~JobArray();
    JobArray(const JobArray&) = delete;
    JobArray& operator=(const JobArray&) = delete;

    [[nodiscard]] const std::string& id() const { return id_; }
    /// True while a job waits or runs, and also while Slurm does not answer.
    [[nodiscard]] bool is_alive() const;
    /// The end of what a task printed.
    [[nodiscard]] std::string log_of(size_t task) const;

private:
    fs::path folder_;
    std::string id_;
};

/// Which task of its array this process is.
size_t slurm_task();

}  // namespace asctune
