// A checkout of CANN-Bench, whose own scripts measure on a card.
#pragma once

#include "src/workflows/cann_bench/task.h"

namespace asctune {

class Checkout {
public:
    /// `root`, or if that is empty the checkout that holds the task, if one does.
    static std::optional<Checkout> find(const Task& task, const fs::path& root);

    /// Measures the vendor's operator on these cases, and returns the file that it wrote in `folder`.
    [[nodiscard]] fs::path collect_baselines(const Strings& case_ids, const fs::path& folder) const;
    /// Builds and evaluates a submission, and returns the result file that it wrote in `folder`.
    [[nodiscard]] fs::path evaluate(const fs::path& submission, const fs::path& folder) const;

private:
    Checkout(Task task, fs::path root) : task_(std::move(task)), root_(std::move(root)) {}
    void run(Strings arguments, const fs::path& folder, const std::function<bool()>& left_result) const;

    Task task_;
    fs::path root_;
};

}  // namespace asctune
