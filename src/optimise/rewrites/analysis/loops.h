// Questions about one loop of a trace. A `need_` function throws a Refusal that says what it found.
#pragma once

#include "src/optimise/rewrites/analysis/refusal.h"
#include "src/optimise/rewrites/analysis/spans.h"

namespace asctune {

/// `for (type counter = start; counter < limit; counter += step)`
struct CountedLoop {
    const Node& counter;
    const Node& start;
    const Node& limit;
    const Node* step;  ///< Null for 1.
};

/// Refuses a loop of another form, or one that changes its own counter or limit, or may end early.
CountedLoop need_counted(const Trace& trace, const Loop& loop);
/// Refuses if an iteration may skip its end.
void need_no_jumps(const Trace& trace, const Loop& loop, bool may_continue = false);
/// "Process/row"
std::string name_of_loop(const Node& loop);

/// Whether anything in `code` assigns, or calls the user's functions.
bool has_effects(const Node& code);
bool moves_data(const Trace& trace, const Loop& loop);
/// Whether it runs exactly once in each iteration. Conditions that the loop cannot change are allowed on request.
bool runs_once(const Operation& operation, const Loop& loop, bool under_fixed_conditions = false);
/// Refuses unless each tensor that an iteration takes from a queue is one that it put there, and is freed by it.
void need_whole_turns(const Trace& trace, const Loop& loop);
/// Refuses if the code of `operation` also runs from elsewhere, so that editing it would change that too.
void need_own_code(const Trace& trace, const Loop& loop, const Operation& operation);
/// Refuses if the kernel reads GM that the loop writes.
void need_separate_outputs(const Trace& trace, const Loop& loop);
/// Refuses a kernel that touches data which the trace cannot place.
void need_known_places(const Trace& trace);
/// Refuses a kernel that sets a mode for its copies, which would then mean something else in another place.
void need_default_copies(const Trace& trace);
/// Refuses a kernel that sets a mask or a mode for its vector calls, or has one that goes by the mask of the last.
void need_default_masks(const Trace& trace);
/// Refuses a kernel whose cores wait for each other, or add into GM.
void need_lone_cores(const Trace& trace);
/// The outermost statement on the way to `operation`, from `depth` on, whose operations all `belong`. May be null.
const Node* widest_statement(const Trace& trace, const Operation& operation, size_t depth,
                             const std::function<bool(const Operation&)>& belongs);
/// The calls on a queue, whatever their turn.
Operations calls_on(std::span<const Operation> operations, const Node& queue);
/// The one InitBuffer of a queue or TBuf.
const Operation& need_allocation(const Trace& trace, const Node& declaration);

}  // namespace asctune
