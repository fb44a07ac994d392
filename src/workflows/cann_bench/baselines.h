// CANN-Bench's metadata/<hardware>.json: the vendor's time and the hardware's floor for each case.
#pragma once

#include <nlohmann/json.hpp>

#include "npu/chips/chip.h"
#include "src/workflows/cann_bench/task.h"

namespace asctune {

struct Baseline {
    double vendor_us = 0;
    double floor_us = 0;
    bool is_stand_in = false;  ///< Only ten times the floor, and at least 10 us: a cap, or never measured.
};

/// The benchmark's name for a chip, such as "950pr".
std::string hardware_name(std::string_view chip);

class Baselines {
public:
    /// An empty `file` means the chip's own above the task, if there is one. Throws InputError for another chip's.
    Baselines(const Task& task, const npu::Chip& chip, const fs::path& file);

    [[nodiscard]] std::optional<Baseline> find(const std::string& case_id) const;
    [[nodiscard]] Strings missing(std::span<const Case> cases) const;
    /// Throws InputError, with the way to collect them, if any case has none.
    void require(std::span<const Case> cases) const;
    /// Takes from `collected` the cases that have none yet.
    void merge(const fs::path& collected);

    [[nodiscard]] const std::string& hardware() const { return hardware_; }
    [[nodiscard]] const fs::path& file() const { return file_; }
    [[nodiscard]] std::string text() const { return document_.dump(1) + "\n"; }

private:
    [[nodiscard]] nlohmann::json read(const fs::path& file) const;

    std::string task_path_;
    std::string hardware_;
    fs::path file_;
    nlohmann::json document_ = nlohmann::json::object();
    nlohmann::json::json_pointer place_;  ///< Of the task in the document.
};

/// The nearest folder above `start` that holds `file`. Empty if none does.
fs::path folder_above_with(const fs::path& start, const fs::path& file);

}  // namespace asctune
