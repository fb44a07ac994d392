// What a loop does once for each row, if one iteration is to take several rows.
#pragma once

#include "src/optimise/rewrites/analysis/row_values.h"

namespace asctune {

struct RowWork {
    RowValues values;
    Nodes buffers;     ///< The queues and TBufs that need room for each row, in the order of their declarations.
    Operations calls;  ///< Those on data that differ from row to row, apart from GetValue. Each is a statement.
    Operations reads;  ///< The GetValue calls on `buffers`.
    Nodes data_statements;

    [[nodiscard]] bool has_rows(const Value& tensor) const {
        return std::ranges::count(buffers, tensor.memory.declaration) > 0;
    }
};

/// Refuses unless each statement of the loop may run for all rows of a step before the next statement does.
RowWork need_row_work(const Trace& trace, const Loop& loop, const CountedLoop& counted);
/// The argument of a copy that lies in GM. Null for any other call.
const Node* global_operand(const Operation& call);

}  // namespace asctune
