#include "benchmarks/calibration/published.h"

#include <sstream>

#include "npu/chips/chip.h"
#include "npu/record/recorder.h"
#include "npu/record/settings.h"
#include "src/support/csv.h"

namespace asctune::calibration {
namespace {

std::string output_of(const Command& command) {
    const Exit exit = run_command(command);
    if (!exit.ok()) throw std::runtime_error(command.arguments.front() + " " + exit.describe());
    return exit.output;
}

}  // namespace

std::vector<Row> read_rows(const fs::path& timings) {
    const CsvTable table = read_csv(timings, {"family"});
    std::vector<Row> rows;
    for (const CsvRow& line : table.rows) {
        const auto cell = [&](const std::string& name) { return line.cells.at(table.column({name}).value()); };
        Row row{.id = cell("id"),
                .family = cell("family"),
                .ladder = cell("ladder"),
                .chip = contains(cell("arch"), "2201") ? "Ascend910B1" : "Ascend950PR",
                .on_board = cell("platform") == "board"};
        row.figures[row.main_figure()] = parse_number(cell("value")).value_or(0);
        for (const std::string pipe : {"vec", "scalar", "mte2", "mte3"}) {
            if (const auto us = parse_number(cell("aiv_" + pipe + "_us"))) row.figures[pipe] = *us;
        }
        // The fixpipe's published time includes its waits for unit flags.
        for (const std::string pipe : {"mac", "mte1", "mte2"}) {
            if (const auto us = parse_number(cell("aic_" + pipe + "_us")))
                row.figures[pipe == "mac" ? "cube" : pipe] = *us;
        }
        rows.push_back(std::move(row));
    }
    return rows;
}

std::string chip_file(const std::string& chip, const Parameters& parameters) {
    std::string text = fmt::format("like = \"{}\"\n", chip);
    for (const auto& [path, value] : parameters) text += fmt::format("{}.value = {:.6f}\n", path, value);
    return text;
}

Program::Program(const fs::path& source, std::string chip, const fs::path& folder)
    : chip_(std::move(chip)), executable_(folder / (source.stem().string() + chip_)) {
    output_of({.arguments = {fs::path(ASCTUNE_TOOLKIT_DIR) / "bin/bisheng", source, "-o", executable_,
                             fmt::format("--npu-arch=dav-{}", fmt::underlying(npu::load_chip(chip_).arch))}});
}

Predictions Program::predict(const std::vector<Row>& rows, const Parameters& parameters) const {
    const ScratchFolder scratch;
    const npu::Settings settings{.soc = scratch.path() / "chip.toml",
                                 .record_file = scratch.path() / "record",
                                 .timing_only = true,
                                 .threads = 1};
    write_file(settings.soc, chip_file(chip_, parameters));
    Command command{.arguments = {executable_}, .environment = settings.to_environment()};
    for (const Row& row : rows) command.arguments.push_back(row.id);
    std::istringstream names(output_of(command));

    const npu::Chip chip = npu::load_chip(settings.soc);
    // What a launch costs once is not scaled up with the rest.
    const double once_us = chip.launch_us + chip.core_start_ns / 1000;
    Predictions predictions;
    for (const npu::LaunchRecord& launch : npu::read_record(settings.record_file).launches) {
        std::string id;
        double fraction = 1;
        names >> id >> fraction;
        auto& figures = predictions[id];
        for (const auto& [pipe, us] : launch.pipe_us) figures[pipe] = us / fraction;
        figures["task"] = once_us + (launch.task_us - once_us) / fraction;
        figures["cycles"] = figures["vec"] * chip.clock_mhz;
    }
    return predictions;
}

}  // namespace asctune::calibration
