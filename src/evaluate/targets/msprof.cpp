#include "src/evaluate/targets/msprof.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "src/support/csv.h"
#include "src/support/error.h"

namespace asctune {
namespace {

const Strings& duration_columns() {
    static const Strings kNames = {"Task Duration(us)", "Duration(us)", "task_time(us)"};
    return kNames;
}

/// A profiler's table. Its numbers are found by column name, and N/A is nothing.
class Sheet {
public:
    explicit Sheet(const fs::path& path) : table_(read(path)) {
        // A row of totals would count as one more core.
        if (has("block_id")) std::erase_if(table_.rows, [&](const CsvRow& row) { return !is_of_a_core(row); });
        if (table_.rows.empty())
            throw InputError("{}: no rows below the header; no kernel was captured", path.string());
        for (const CsvRow& row : table_.rows) {
            if (row.cells.size() >= table_.header.size()) continue;
            throw InputError("{}:{}: the file is truncated: this row has {} of {} columns; export the profile again",
                             path.string(), row.line, row.cells.size(), table_.header.size());
        }
    }

    [[nodiscard]] const fs::path& path() const { return table_.path; }
    [[nodiscard]] const std::vector<CsvRow>& rows() const { return table_.rows; }
    [[nodiscard]] bool has(const std::string& name) const { return column({name}).has_value(); }

    [[nodiscard]] std::string text(const CsvRow& row, const Strings& names) const {
        const auto index = column(names);
        static const std::set<std::string> kMissing = {"n/a", "na", "nan", "-", "null"};
        return !index || kMissing.contains(lower(row.cells[*index])) ? "" : row.cells[*index];
    }

    [[nodiscard]] std::optional<double> number(const CsvRow& row, const Strings& names) const {
        const std::string cell = text(row, names);
        const auto value = parse_number(cell);
        if (cell.empty() || (value && *value >= 0 && std::isfinite(*value))) return value;
        throw InputError("{}:{}: column {}: `{}` is not a number from 0 up, with a decimal point and no separators",
                         table_.path.string(), row.line, names.front(), cell);
    }

    [[nodiscard]] std::optional<int32_t> count(const CsvRow& row, const Strings& names) const {
        const auto value = number(row, names);
        if (value <= std::numeric_limits<int32_t>::max()) return value;
        throw InputError("{}:{}: column {}: {} is too large for a count", table_.path.string(), row.line, names.front(),
                         *value);
    }

    [[nodiscard]] std::optional<double> mean(std::span<const CsvRow> rows, const Strings& names) const {
        double sum = 0;
        int count = 0;
        for (const CsvRow& row : rows) {
            const auto value = number(row, names);
            sum += value.value_or(0);
            count += value ? 1 : 0;
        }
        return count > 0 ? std::optional(sum / count) : std::nullopt;
    }

private:
    /// A row that is cut short counts, so that it is reported.
    [[nodiscard]] bool is_of_a_core(const CsvRow& row) const {
        return row.cells.size() < table_.header.size() || parse_number(text(row, {"block_id"}));
    }

    static CsvTable read(const fs::path& path) {
        constexpr size_t kMostBytes = size_t{512} << 20;
        Strings keys = duration_columns();
        keys.emplace_back("block_id");
        try {
            return read_csv(path, keys, kMostBytes);
        } catch (const InputError& error) {
            throw InputError(
                "{}; expected a profiler's op_summary, kernel_details, OpBasicInfo or PipeUtilization file",
                error.what());
        }
    }

    [[nodiscard]] std::optional<size_t> column(const Strings& names) const {
        const auto [known, added] = columns_.try_emplace(names.front());
        if (added) known->second = table_.column(names);
        return known->second;
    }

    CsvTable table_;
    mutable std::map<std::string, std::optional<size_t>> columns_;
};

/// Core and pipe times as means over `rows`. Where both kinds of core have a pipe, the busier kind speaks for it.
void read_pipes(const Sheet& sheet, std::span<const CsvRow> rows, Launch& launch) {
    const auto mean = [&](const Strings& names) { return sheet.mean(rows, names).value_or(0); };
    launch.aiv_us = mean({"aiv_time(us)"});
    launch.aic_us = mean({"aicore_time(us)", "aic_time(us)"});
    const bool cube_leads = launch.core_time_us() > 0 ? launch.aic_us > launch.aiv_us
                                                      : mean({"aic_total_cycles"}) > mean({"aiv_total_cycles"});
    for (const std::string side : {cube_leads ? "aiv" : "aic", cube_leads ? "aic" : "aiv"}) {
        const double side_us = side == "aiv" ? launch.aiv_us : launch.aic_us;
        if (side_us == 0 && mean({side + "_total_cycles"}) == 0) continue;
        for (const std::string pipe : {"vec", "scalar", "mte1", "mte2", "mte3", "cube", "fixpipe"}) {
            const auto columns = [&](const char* ending) -> Strings {
                return {fmt::format("{}_{}_{}", side, pipe, ending),
                        fmt::format("{}_{}_{}", side, pipe == "cube" ? "mac" : pipe, ending)};
            };
            // What a ratio divides by differs between versions, so times are better where there are any.
            if (const double us = mean(columns("time(us)")); us > 0 && side_us > 0) {
                launch.pipe_us[pipe] = us;
                launch.pipe_share[pipe] = us / launch.core_time_us();
            } else if (const double ratio = mean(columns("ratio")); ratio > 0) {
                launch.pipe_share[pipe] = ratio;
            }
        }
    }
}

std::vector<Launch> read_tasks(const Sheet& sheet) {
    std::vector<Launch> launches;
    for (const CsvRow& row : sheet.rows()) {
        Launch launch;
        launch.kernel = sheet.text(row, {"Op Name", "Name", "kernel_name"});
        if (launch.kernel.empty()) continue;  // The profiler's own tasks, or a row of totals.
        launch.task_us = sheet.number(row, duration_columns()).value_or(0);
        launch.blocks = sheet.count(row, {"Block Num", "Block Dim"}).value_or(0);
        // The host's own tasks have a word here.
        if (parse_number(sheet.text(row, {"Device_id"})) >= 0) launch.rank = *sheet.count(row, {"Device_id"});
        read_pipes(sheet, {&row, 1}, launch);
        launches.push_back(std::move(launch));
    }
    if (launches.empty()) throw InputError("{}: no row names a kernel under Op Name or Name", sheet.path().string());
    return launches;
}

void read_cores(const Sheet& sheet, Launch& launch) {
    if (launch.pipe_share.empty()) {
        read_pipes(sheet, sheet.rows(), launch);
        launch.core_us.clear();
        for (const CsvRow& row : sheet.rows()) {
            const double us =
                sheet.number(row, {launch.aic_us > launch.aiv_us ? "aic_time(us)" : "aiv_time(us)"}).value_or(0);
            if (us > 0) launch.core_us.push_back(us);
        }
    }
    for (const auto& [metric, column] :
         {std::pair{"ub_conflict_share", "aiv_vec_total_cflt_ratio"}, {"l2_hit_percent", "aiv_total_hit_rate(%)"}}) {
        if (const auto value = sheet.mean(sheet.rows(), {column})) launch.metrics[metric] = *value;
    }
}

bool is_named(const fs::path& file, std::initializer_list<std::string_view> stems) {
    const std::string name = lower(file.filename().string());
    return name.ends_with(".csv") && std::ranges::any_of(stems, [&](auto stem) { return name.starts_with(stem); });
}

bool is_summary(const fs::path& file) { return is_named(file, {"op_summary", "kernel_details"}); }
bool is_kernel_part(const fs::path& file) {
    return is_named(file, {"opbasicinfo", "pipeutilization", "resourceconflictratio", "l2cache"});
}

template <typename Iterator>
std::vector<fs::path> tables_in(const fs::path& folder) {
    std::vector<fs::path> files;
    for (const fs::directory_entry& entry : Iterator(folder, fs::directory_options::skip_permission_denied)) {
        if (is_summary(entry.path()) || is_kernel_part(entry.path())) files.push_back(entry.path());
    }
    std::ranges::sort(files);
    return files;
}

/// The files that `msprof op` writes for one launch.
Launch read_kernel(const std::vector<fs::path>& files) {
    Launch launch;
    std::vector<Sheet> by_core;
    for (const fs::path& file : files) {
        Sheet sheet(file);
        if (sheet.has("block_id")) {
            by_core.push_back(std::move(sheet));
        } else {
            launch = read_tasks(sheet).at(0);
        }
    }
    for (const Sheet& sheet : by_core) read_cores(sheet, launch);
    return launch;
}

Profile read_one_file(const fs::path& file) {
    const Sheet sheet(file);
    if (!sheet.has("block_id") && !sheet.has("Rated Freq")) return {.launches = read_tasks(sheet), .files = {file}};
    std::vector<fs::path> files = tables_in<fs::directory_iterator>(file.parent_path());
    std::erase_if(files, [&](const fs::path& other) { return !is_kernel_part(other) || other == file; });
    files.insert(files.begin(), file);
    return {.launches = {read_kernel(files)}, .files = files};
}

Profile read_folder(const fs::path& folder) {
    Profile profile{.files = tables_in<fs::recursive_directory_iterator>(folder)};
    if (profile.files.empty()) {
        throw InputError(
            "{}: neither a project nor a profile: no op_summary, kernel_details or OpBasicInfo CSV file in it",
            folder.string());
    }
    std::vector<Launch> without_pipes;
    std::map<fs::path, std::vector<fs::path>> kernels;
    for (const fs::path& file : profile.files) {
        if (!is_summary(file)) {
            kernels[file.parent_path()].push_back(file);
            continue;
        }
        const Sheet sheet(file);
        std::ranges::move(read_tasks(sheet),
                          std::back_inserter(sheet.has("aiv_mte2_ratio") ? profile.launches : without_pipes));
    }
    // A full profile runs the same launches once for each group of metrics.
    if (profile.launches.empty()) profile.launches = std::move(without_pipes);
    for (const auto& [place, files] : kernels) profile.launches.push_back(read_kernel(files));
    return profile;
}

}  // namespace

bool holds_profile(const fs::path& folder) { return !tables_in<fs::recursive_directory_iterator>(folder).empty(); }

Profile read_profile(const fs::path& path) {
    Profile profile =
        fs::is_directory(path) ? read_folder(path) : read_one_file(path.has_parent_path() ? path : "." / path);
    // The stand-in marks each table, so that the mark survives when one is copied elsewhere.
    profile.modelled = std::ranges::any_of(
        profile.files, [](const fs::path& file) { return contains(read_file(file), "Modelled By"); });
    return profile;
}

}  // namespace asctune
