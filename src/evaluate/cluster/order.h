// Work units as a file, for another machine that sees the same folders.
#pragma once

#include "src/evaluate/evaluator.h"

namespace asctune {

struct Order {
    struct Unit {
        size_t candidate = 0;
        size_t test_case = 0;
        Mode mode = Mode::full;
        double timeout_s = 0;
    };

    std::string settings;  ///< From which the other machine sets up an equal evaluator.
    std::string identity;  ///< That evaluator's.
    std::vector<Candidate> candidates;
    std::vector<Case> cases;
    std::vector<Unit> units;
    std::vector<std::vector<size_t>> tasks;  ///< The units of each.

    void add(const WorkUnit& unit);
    [[nodiscard]] WorkUnit unit(size_t index) const;
};

void write_order(const fs::path& file, const Order& order);
Order read_order(const fs::path& file);

/// Where the result of a unit goes, and where a task says that no attempt can succeed.
fs::path result_file(const fs::path& order_file, size_t unit);
fs::path refusal_file(const fs::path& order_file);

/// Writes the result of each unit of one task.
void carry_out_task(const Order& order, const fs::path& order_file, size_t task, Evaluator& evaluator);

}  // namespace asctune
