#include "toolkit/msprof/tables.h"

#include <fmt/chrono.h>
#include <fmt/os.h>
#include <unistd.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "npu/chips/chip.h"

namespace asctune::msprof {
namespace {

namespace fs = std::filesystem;
using Row = std::vector<std::pair<std::string, std::string>>;

std::string time_stamp() { return fmt::format("{:%Y%m%d%H%M%S}", fmt::localtime(std::time(nullptr))); }

std::string number(double value) { return fmt::format("{:.6f}", value); }

std::string quoted(const std::string& text) { return (std::ostringstream() << std::quoted(text, '"', '"')).str(); }

void write_table(const fs::path& file, const std::vector<Row>& rows) {
    fs::create_directories(file.parent_path());
    auto out = fmt::output_file(file.string());
    for (const auto& [name, value] : rows.front()) out.print("{},", name);
    out.print("Modelled By\n");
    for (const Row& row : rows) {
        for (const auto& [name, value] : row) out.print("{},", value);
        out.print("asctune\n");
    }
}

/// The model keeps pipe times as a mean over the cores, so one core's are that mean, scaled to its own time.
void add_pipes(Row& row, const npu::LaunchRecord& launch, double scale, bool is_summary) {
    const double clock_mhz = npu::load_chip(launch.soc).clock_mhz;
    const auto add_side = [&](const std::string& side, double side_us, std::initializer_list<std::string> pipes) {
        row.emplace_back(is_summary && side == "aic" ? "aicore_time(us)" : side + "_time(us)", number(side_us * scale));
        row.emplace_back(side + "_total_cycles",
                         fmt::format("{:.0f}", side_us * scale * clock_mhz * (is_summary ? launch.blocks : 1)));
        for (const std::string& pipe : pipes) {
            const double us = side_us > 0 && launch.pipe_us.contains(pipe) ? launch.pipe_us.at(pipe) : 0;
            const std::string column = fmt::format("{}_{}", side, is_summary && pipe == "cube" ? "mac" : pipe);
            row.emplace_back(column + "_time(us)", number(us * scale));
            row.emplace_back(column + "_ratio", number(us > 0 ? us / side_us : 0));
        }
    };
    add_side("aic", launch.aic_us, {"cube", "scalar", "mte1", "mte2", "fixpipe"});
    add_side("aiv", launch.aiv_us, {"vec", "scalar", "mte2", "mte3"});
}

void write_kernel(const fs::path& folder, const std::string& ending, const npu::LaunchRecord& launch) {
    const std::string clock = fmt::format("{:.0f}", npu::load_chip(launch.soc).clock_mhz);
    const bool is_cube = launch.aic_us > launch.aiv_us;
    write_table(folder / ("OpBasicInfo" + ending), {{{"Op Name", quoted(launch.kernel)},
                                                     {"Op Type", is_cube ? "cube" : "vector"},
                                                     {"Task Duration(us)", number(launch.task_us)},
                                                     {"Block Dim", std::to_string(launch.blocks)},
                                                     {"Mix Block Dim", "NA"},
                                                     {"Device Id", "0"},
                                                     {"Pid", "NA"},
                                                     {"Current Freq", clock},
                                                     {"Rated Freq", clock}}});
    std::vector<Row> rows;
    for (const double core_us : launch.core_us) {
        Row row = {{"block_id", std::to_string(rows.size())}, {"sub_block_id", is_cube ? "cube0" : "vector0"}};
        add_pipes(row, launch, core_us / std::max({launch.aiv_us, launch.aic_us, 1e-9}), false);
        rows.push_back(std::move(row));
    }
    if (!rows.empty()) write_table(folder / ("PipeUtilization" + ending), rows);
}

}  // namespace

void write_summary(const fs::path& output, std::span<const npu::LaunchRecord> all) {
    // Each card has a folder of its own. A record's launches are in the order of their ranks.
    const auto card_of = [](const npu::LaunchRecord& launch) { return std::max(launch.rank, 0); };
    const int32_t card = all.empty() ? 0 : card_of(all.front());
    const auto launches = all.first(std::ranges::count(all, card, card_of));
    if (launches.size() < all.size()) write_summary(output, all.subspan(launches.size()));
    const std::string stamp = time_stamp();
    const fs::path folder =
        output / fmt::format("PROF_{:06}_{}_MODELLED{}", card + 1, stamp, getpid()) / "mindstudio_profiler_output";
    fs::create_directories(folder);
    std::vector<Row> rows;
    double start_us = 0;
    for (const npu::LaunchRecord& launch : launches) {
        Row row = {{"Device_id", std::to_string(card)},
                   {"Task ID", std::to_string(rows.size())},
                   {"Op Name", quoted(launch.kernel)},
                   {"OP Type", quoted(launch.kernel)},
                   {"Task Type", launch.aic_us > 0 ? "AI_CORE" : "AI_VECTOR_CORE"},
                   {"Task Start Time(us)", number(start_us) + "\t"},
                   {"Task Duration(us)", number(launch.task_us)},
                   {"Task Wait Time(us)", "0"},
                   {"Block Num", std::to_string(launch.blocks)},
                   {"Mix Block Num", "0"}};
        add_pipes(row, launch, 1, true);
        rows.push_back(std::move(row));
        start_us += launch.task_us;
    }
    if (!rows.empty()) write_table(folder / fmt::format("op_summary_{}.csv", stamp), rows);
}

void write_kernels(const fs::path& output, std::span<const npu::LaunchRecord> launches) {
    const std::string stamp = time_stamp();
    const fs::path folder = output / fmt::format("OPPROF_{}_MODELLED{}", stamp, getpid());
    if (launches.size() == 1) {
        write_kernel(folder, ".csv", launches.front());
        return;
    }
    std::map<std::string, int> counts;
    for (const npu::LaunchRecord& launch : launches) {
        std::string name = launch.kernel;
        std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
        write_kernel(folder / name / std::to_string(counts[name]++), fmt::format("_{}.csv", stamp), launch);
    }
}

}  // namespace asctune::msprof
