// The published figures, and what our scenarios predict for them.
#pragma once

#include <map>

#include "src/support/process.h"

namespace asctune::calibration {

struct Row {
    std::string id;
    std::string family;
    std::string ladder;
    std::string chip;  ///< The bundled chip file that stands for it.
    bool on_board = false;
    /// "task" in microseconds and any published pipe times, or for the simulator "cycles" of the vector pipe.
    std::map<std::string, double> figures;

    [[nodiscard]] const char* main_figure() const { return on_board ? "task" : "cycles"; }
};

std::vector<Row> read_rows(const fs::path& timings);

/// By row, with the keys of Row::figures. Rows without a scenario are missing.
using Predictions = std::map<std::string, std::map<std::string, double>>;
/// By their path in a chip file.
using Parameters = std::map<std::string, double>;

/// A chip file that is `like` a bundled one, but for these values.
std::string chip_file(const std::string& chip, const Parameters& parameters);

/// One scenario program, built for one chip.
class Program {
public:
    Program(const fs::path& source, std::string chip, const fs::path& folder);

    [[nodiscard]] Predictions predict(const std::vector<Row>& rows, const Parameters& parameters) const;

private:
    std::string chip_;
    fs::path executable_;
};

}  // namespace asctune::calibration
