// Which of the values in a loop's body differ from row to row, where each iteration takes one row.
#pragma once

#include "src/optimise/rewrites/analysis/loops.h"

namespace asctune {

/// A *position* follows from the loop's counter. A *datum* follows from what GetValue reads in UB.
class RowValues {
public:
    /// Refuses a loop that changes a variable from outside it, other than its counter and the tensors that it fetches.
    RowValues(const Trace& trace, const Loop& loop, const Node& counter);

    /// The statements that declare or change a variable which holds a datum.
    [[nodiscard]] Nodes data_statements() const;
    /// The uses of those variables in `code`.
    [[nodiscard]] Nodes data_names_in(const Node& code) const;
    [[nodiscard]] bool has_datum(const Node& code) const;
    [[nodiscard]] bool has_position(const Node& code) const;
    /// Refuses unless data are used only in `statements`, and positions only lead to `places`.
    void need_only_in(const Nodes& statements, const Nodes& places) const;

    /// Code for what one more of the counter adds to `place`, which holds in the function that `place` is in.
    [[nodiscard]] std::string slope_of(const Node& place) const { return slope_of(place, *place.function()); }
    /// The name under which that function has the counter's value. Empty if it has none.
    [[nodiscard]] std::string counter_at(const Node& user) const;

private:
    [[nodiscard]] Nodes find(const std::function<bool(const Node&)>& matches) const;
    [[nodiscard]] bool is_datum(const Node& node) const;
    [[nodiscard]] bool is_position(const Node& node) const;
    [[nodiscard]] bool is_counter(const Node& declaration) const;
    void follow_data();
    void follow_positions();
    [[nodiscard]] std::string slope_of(const Node& expression, const Node& function) const;
    [[nodiscard]] std::string factor_in(const Node& function, const Node& factor) const;

    const Node& counter_;
    Nodes code_;  ///< The body, and the functions that it calls.
    std::set<const Node*> reads_;
    std::set<const Node*> data_;
    std::map<const Node*, Nodes> positions_;  ///< Each variable or parameter, and the expressions that it is given.
};

}  // namespace asctune
