// Refits the chip files to the published timings, and prints the error of each row with its family left out.
#include <CLI/CLI.hpp>
#include <cmath>
#include <numeric>
#include <regex>

#include "benchmarks/calibration/fit.h"

namespace asctune::calibration {
namespace {

/// Each fit starts from the documented value of a parameter, or from a round guess.
struct Stage {
    std::string chip;
    const char* program;
    Parameters start;
};

std::vector<Stage> stages() {
    const Parameters memory{{"memory.hbm_latency", 100}, {"memory.hbm_queueing", 150}, {"memory.l2_usable", 0.85},
                            {"copy_in.latency", 125},    {"copy_in.burst", 6},         {"copy_out.latency", 125},
                            {"scalar.ub_access", 8}};
    Parameters on_950{{"memory.hbm_read", 1630},  {"memory.hbm_write", 1400}, {"memory.hbm_per_core", 80},
                      {"launch.pipe_setup", 500}, {"copy_in.bandwidth", 100}, {"vector.call", 20},
                      {"scalar.queue", 8}};
    Parameters on_910{{"memory.hbm_read", 1490},
                      {"memory.hbm_write", 1300},
                      {"memory.hbm_per_core", 120},
                      {"vector.call", 8},
                      {"copy_in.bandwidth", 130}};
    on_950.insert(memory.begin(), memory.end());
    on_910.insert(memory.begin(), memory.end());
    const auto cube = [](double gb_per_s, double latency_ns, double same_address) {
        return Parameters{{"cube_in.bandwidth", gb_per_s},
                          {"cube_in.latency", latency_ns},
                          {"cube_in.missed_burst", 5},
                          {"cube_in.same_address", same_address},
                          {"cube_in.uncached_burst", 5},
                          {"cube.multiply", 10},
                          {"cube.load", 30}};
    };
    return {{"Ascend950PR",
             "vector_functions.asc",
             {{"pipeline.queue", 58},
              {"pipeline.spare_registers", 60},
              {"pipeline.queue_delay", 3},
              {"pipeline.port", 1},
              {"pipeline.store", 1},
              {"pipeline.loop", 4},
              {"vector.start", 23},
              {"vector.drain", 12}}},
            {"Ascend950PR", "board.asc", on_950},
            {"Ascend910B1", "board.asc", on_910},
            {"Ascend950PR", "cube.asc", cube(163, 84, 0.97)},
            {"Ascend910B1", "cube.asc", cube(158, 96, 0.26)}};
}

struct Result {
    Row row;
    double fitted = 0;
    double left_out = 0;

    [[nodiscard]] double published() const { return row.figures.at(row.main_figure()); }
    [[nodiscard]] double error(double Result::* which) const { return this->*which / published() - 1; }
};

void summarise(const std::string& name, const std::vector<Result>& results) {
    fmt::print("{:<26}{:>4}", name, results.size());
    for (const auto which : {&Result::fitted, &Result::left_out}) {
        std::vector<double> errors;
        for (const Result& result : results) errors.push_back(100 * std::abs(result.error(which)));
        std::ranges::sort(errors);
        const double median = (errors[(errors.size() - 1) / 2] + errors[errors.size() / 2]) / 2;
        fmt::print("{:>10.1f}{:>8.1f}{:>8.1f}", median,
                   std::reduce(errors.begin(), errors.end()) / static_cast<double>(errors.size()), errors.back());
    }
    fmt::print("\n");
}

void print_tables(const std::vector<Result>& results) {
    fmt::print("{:<6}{:<26}{:>12}{:>12}{:>8}{:>12}{:>8}\n", "row", "family", "published", "fitted", "%", "left out",
               "%");
    std::map<std::string, std::vector<Result>> groups;
    std::map<std::string, const Result*> last_of_ladder;
    std::vector<double> ratio_errors;
    int steps = 0;
    int right = 0;
    for (const Result& result : results) {
        const Row& row = result.row;
        fmt::print("{:<6}{:<26}{:>12.1f}{:>12.1f}{:>+8.1f}{:>12.1f}{:>+8.1f}\n", row.id, row.family, result.published(),
                   result.fitted, 100 * result.error(&Result::fitted), result.left_out,
                   100 * result.error(&Result::left_out));
        groups[row.family].push_back(result);
        if (!row.on_board) continue;
        groups["~all rows from cards"].push_back(result);
        const Result* const before = std::exchange(last_of_ladder[row.ladder], &result);
        if (before == nullptr) continue;
        const double ratio = result.published() / before->published();
        if (std::abs(ratio - 1) <= 0.1) {
            ratio_errors.push_back(std::abs(result.left_out / before->left_out / ratio - 1));
            continue;
        }
        ++steps;
        if ((result.published() - before->published()) * (result.left_out - before->left_out) > 0) ++right;
    }
    fmt::print("\n{:<30}{:>26}{:>26}\n", "error in percent", "fitted: median mean worst", "left out: the same");
    for (const auto& [name, group] : groups) summarise(replace_all(name, "~", ""), group);
    fmt::print("\nLadder steps of more than 10%, left out: {} of {} in the right direction\n", right, steps);
    if (ratio_errors.empty()) return;
    fmt::print("Smaller steps, left out: mean error of the ratio {:.1f}%\n",
               100 * std::reduce(ratio_errors.begin(), ratio_errors.end()) / static_cast<double>(ratio_errors.size()));
}

void write_back(const fs::path& path, const Parameters& parameters) {
    std::string text = read_file(path);
    for (const auto& [name, value] : parameters) {
        const Strings parts = split(name, ".");
        const size_t line = text.find(fmt::format("\n{} = ", parts[1]), text.find(fmt::format("[{}]", parts[0]))) + 1;
        const size_t length = text.find('\n', line) - line;
        text.replace(line, length,
                     std::regex_replace(text.substr(line, length), std::regex(R"(value = [^,]*(.*)origin = "\w+")"),
                                        fmt::format(R"(value = {:.4g}$1origin = "fitted")", value)));
    }
    write_file(path, text);
}

void calibrate(const fs::path& timings, const fs::path& folds, const std::string& only, bool write) {
    const fs::path sources = ASCTUNE_SOURCE_DIR;
    const ScratchFolder scratch;
    const std::vector<Row> all_rows = read_rows(timings);
    std::map<std::string, Parameters> fitted;
    std::vector<Result> results;
    for (const Stage& stage : stages()) {
        if (!contains(stage.program, only)) continue;
        const Program program(sources / "benchmarks/calibration" / stage.program, stage.chip, scratch.path());
        std::vector<Row> rows;
        std::ranges::copy_if(all_rows, std::back_inserter(rows),
                             [&](const Row& row) { return row.chip == stage.chip; });
        const Fit fit(program, rows, stage.start, fitted[stage.chip]);
        fitted[stage.chip] = fit.solve();
        const Predictions with_all = program.predict(fit.rows(), fitted[stage.chip]);
        std::map<std::string, Predictions> without;
        for (const Row& row : fit.rows()) {
            if (!without.contains(row.family)) {
                const Parameters parameters = fit.solve(row.family);
                without[row.family] = program.predict(fit.rows(), parameters);
                if (!folds.empty())
                    write_file(folds / fmt::format("{}-{}.toml", stage.chip, row.family),
                               chip_file(stage.chip, parameters));
            }
            results.push_back(
                {row, with_all.at(row.id).at(row.main_figure()), without[row.family].at(row.id).at(row.main_figure())});
        }
    }
    print_tables(results);
    for (const auto& [chip, parameters] : fitted) {
        if (write) write_back(sources / "npu/chips" / (chip + ".toml"), parameters);
    }
}

}  // namespace
}  // namespace asctune::calibration

int main(int argc, char** argv) {
    CLI::App app("Fits the chip files to published timings");
    std::string timings;
    std::string folds;
    std::string only;
    bool dry_run = false;
    app.add_option("timings", timings, "published-timings.csv")->required()->check(CLI::ExistingFile);
    app.add_option("--folds", folds, "Folder for the chip file of each fit that leaves a family out");
    app.add_option("--only", only, "Fit one scenario program: board, cube or vector_functions");
    app.add_flag("--dry-run", dry_run, "Leave the chip files as they are");
    CLI11_PARSE(app, argc, argv);
    asctune::calibration::calibrate(timings, folds, only, !dry_run);
}
