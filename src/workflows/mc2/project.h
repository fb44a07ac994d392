// A fused operator for several cards: its sources, mc2.toml, and what earlier commands found. See docs/mc2.md.
#pragma once

#include <array>

#include "src/evaluate/kinds/mc2_program.h"
#include "src/source/edits.h"
#include "src/support/files.h"
#include "src/support/text.h"

namespace asctune::mc2 {

/// The project as `mc2 new` wrote it.
inline constexpr auto kBase = ".mc2/base";
inline constexpr int64_t kMostRanks = 8;

/// m, k and n.
using Sizes = std::array<int64_t, 3>;

struct Config {
    bool exists = false;  ///< Without it, the program is not known to take a tileCnt or to check its result.
    int64_t ranks = 4;
    std::string kernel;
    std::string command;  ///< As in Mc2Case.
    Sizes scan_shape = {2048, 8192, 3584};
    std::vector<int64_t> tile_counts = {1, 2, 4, 8, 16, 32};
    Sizes review_shape = {512, 4096, 3072};
    int64_t review_tile_count = 1;
};

/// What a review or a scan found, and for which sources.
struct Outcome {
    std::string sources;
    bool passed = false;
    bool works = false;  ///< It built, and its results were right.
    Phrase summary;
};

struct History {
    bool design_passed = false;  ///< The gates before step 3 have been seen passed, in the right order.
    Strings changed_early;
    std::vector<Outcome> reviews;
    std::vector<Outcome> scans;
};

struct Operator {
    /// Throws InputError for a folder without sources, and for a faulty mc2.toml.
    explicit Operator(const fs::path& folder);
    void save_history() const;
    /// Changes with any source or build file.
    [[nodiscard]] std::string key() const;

    fs::path root;
    Sources sources;  ///< Without third_party, docs and build folders.
    Config config;
    History history;
};

Sources read_sources(const fs::path& root);
/// Throws InputError for any chip but dav-3510.
npu::Chip choose_mc2_chip(const std::string& soc);

}  // namespace asctune::mc2
