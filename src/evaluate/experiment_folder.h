// What the virtual NPU needs for the run of a variant or of a surveyed program, and what that run leaves.
#pragma once

#include "src/evaluate/work_unit.h"

namespace asctune {

class ExperimentFolder {
public:
    /// Makes a folder under `parent`, if the unit needs one.
    ExperimentFolder(const WorkUnit& unit, const fs::path& parent);

    /// Empty if it needs none.
    [[nodiscard]] const fs::path& path() const { return path_; }
    /// A registered operator builds its kernel as it runs.
    [[nodiscard]] Environment with_survey(Environment environment) const;
    [[nodiscard]] Trail trail() const;

private:
    bool is_surveyed_;
    fs::path path_;
};

}  // namespace asctune
