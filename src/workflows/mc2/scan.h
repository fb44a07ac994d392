// Step 6: each tileCnt against the serial baseline of 1.
#pragma once

#include "src/support/progress.h"
#include "src/workflows/mc2/program.h"

namespace asctune::mc2 {

/// What the timed launches of all cards come to.
struct Timing {
    std::vector<double> card_us;  ///< The mean of each card's last launches.
    double task_us = 0;           ///< Of the slowest card.
    double spread = 0;            ///< Of that card's last launches, as a share.
    std::vector<Launch> last;     ///< Each card's last launch.
    size_t slowest = 0;

    [[nodiscard]] bool is_steady() const { return spread <= 0.1; }
    [[nodiscard]] const Launch& launch() const { return last.at(slowest); }
};

/// Throws OperatorError if a card has too few launches, or none.
Timing merge_cards(const std::vector<Launch>& fused, const Job& job);

struct ScanPoint {
    int64_t tile_count = 0;
    Run run;  ///< The first that failed, or else the timed one.
    std::vector<bool> is_right;
    Timing timing;
    double hidden = 0;     ///< The share of communication that computing hides.
    double theory_us = 0;  ///< The longer of the two alone.
    std::vector<double> us_by_link;

    [[nodiscard]] bool ok() const { return run.result.ok(); }
    /// A warning is about what may fail on cards.
    [[nodiscard]] bool can_be_chosen() const { return ok() && warnings_of(timing.last).empty(); }
};

struct Scan {
    Job job;
    npu::Chip chip;
    std::vector<ScanPoint> points;      ///< The first is the baseline.
    std::vector<double> link_gb_per_s;  ///< Those tried, if the times are modelled.

    /// The fastest that can be chosen, or null.
    [[nodiscard]] const ScanPoint* best() const;
    /// Whether there is a best, and no tileCnt that the program takes has failed.
    [[nodiscard]] bool ok() const;
    [[nodiscard]] bool is_near_theory() const;
};

/// Makes a virtual target for a chip file.
using TargetMaker = std::function<std::unique_ptr<Target>(const std::string& soc)>;

/// `soc` is as the user gave it.
Scan scan(Program& program, Target& target, const TargetMaker& make_target, const std::string& soc, const Job& job,
          std::vector<int64_t> tile_counts, Progress& progress);

}  // namespace asctune::mc2
