#include "src/workflows/cann_bench/baselines.h"

#include <regex>

#include "src/support/error.h"
#include "src/support/json.h"

namespace asctune {
namespace {

using nlohmann::json;

/// Where a task's cases stand: under its level and folder, or for a task that was moved, under its folder's name.
json::json_pointer place_of(const json& document, const fs::path& task) {
    const json::json_pointer root;
    const std::string name = task.filename();
    auto usual = root / task.parent_path().string() / name;
    if (document.contains(usual)) return usual;
    for (const auto& [level, tasks] : document.items()) {
        if (level != "_metadata" && tasks.is_object() && tasks.contains(name)) return root / level / name;
    }
    return document.contains(name) ? root / name : usual;
}

}  // namespace

std::string hardware_name(std::string_view chip) {
    static const std::regex kChip(R"(^(?:ascend)?(\d{3}[a-z]+\d?))");
    std::smatch match;
    const std::string name = lower(chip);
    return std::regex_search(name, match, kChip) ? match[1].str() : name;
}

fs::path folder_above_with(const fs::path& start, const fs::path& file) {
    for (fs::path folder = start; folder.has_relative_path(); folder = folder.parent_path()) {
        if (fs::is_regular_file(folder / file)) return folder;
    }
    return {};
}

Baselines::Baselines(const Task& task, const npu::Chip& chip, const fs::path& file)
    : task_path_(task.relative_path()), hardware_(hardware_name(chip.name)), file_(file) {
    const fs::path usual = fs::path("metadata") / (hardware_ + ".json");
    if (const fs::path folder = folder_above_with(task.folder, usual); file.empty() && !folder.empty())
        file_ = folder / usual;
    if (!file_.empty()) document_ = read(file_);
    place_ = place_of(document_, task_path_);
}

json Baselines::read(const fs::path& file) const {
    json document = read_json(file);
    if (!document.is_object())
        throw InputError("{}: expected levels, tasks and cases, as in tasks/metadata", file.string());
    const json::json_pointer label("/_metadata/hardware");
    const bool is_labelled = document.contains(label) && document[label].is_string();
    const std::string stated = hardware_name(is_labelled ? document[label].get<std::string>() : file.stem().string());
    if (stated != hardware_ && (is_labelled || std::regex_search(stated, std::regex(R"(^\d{3}[a-z])")))) {
        throw InputError(
            "{} holds baselines of the {}, but the project runs on the {}; pass the matching --soc, or collect "
            "that chip's with CANN-Bench's scripts/collect_baseline.py",
            file.string(), stated, hardware_);
    }
    return document;
}

std::optional<Baseline> Baselines::find(const std::string& case_id) const {
    constexpr double kStandInFactor = 10;
    constexpr double kLeastStandInUs = 10;
    constexpr double kRoundingUs = 0.051;  // The floor has two decimals.
    const auto figure = [&](const char* name) {
        const auto place = place_ / case_id / name;
        if (!document_.contains(place) || document_[place].is_null()) return 0.0;
        if (!document_[place].is_number() || document_[place] < 0)
            throw InputError("{}: {} must be a time in microseconds, but is {}", file_.string(), place.to_string(),
                             document_[place].dump());
        return document_[place].get<double>();
    };
    Baseline baseline{figure("baseline_perf_us"), figure("t_hw_us")};
    if (baseline.floor_us == 0) return std::nullopt;
    const double stand_in = std::max(kStandInFactor * baseline.floor_us, kLeastStandInUs);
    if (baseline.vendor_us == 0) baseline.vendor_us = stand_in;
    baseline.is_stand_in = std::abs(baseline.vendor_us - stand_in) < kRoundingUs;
    return baseline;
}

Strings Baselines::missing(std::span<const Case> cases) const {
    Strings ids;
    for (const Case& test_case : cases) {
        if (!find(test_case.id)) ids.push_back(test_case.id);
    }
    return ids;
}

void Baselines::require(std::span<const Case> cases) const {
    const Strings ids = missing(cases);
    if (ids.empty()) return;
    throw InputError(
        "{}: no baseline with a floor (t_hw_us) for {} on the {}, {} {}. Another chip's would not do. On that card, "
        "run "
        "`python scripts/collect_baseline.py --op {} --device-id 0 --warmup 5 --repeat 20` in CANN-Bench and pass its "
        "file as --baselines, or run `asctune score --on board`, which does so",
        file_.empty() ? fmt::format("metadata/{}.json is not above the task", hardware_) : file_.string(), task_path_,
        hardware_, ids.size() == 1 ? "case" : "cases", join(ids, ", "), task_path_);
}

void Baselines::merge(const fs::path& collected) {
    const json more = read(collected);
    const auto place = place_of(more, task_path_);
    if (!more.contains(place)) return;
    document_["_metadata"]["hardware"] = hardware_;
    for (const auto& [id, entry] : more[place].items()) {
        if (!find(id)) document_[place_ / id] = entry;
    }
}

}  // namespace asctune
