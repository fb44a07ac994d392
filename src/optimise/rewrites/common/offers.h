// Gathers a rewrite's proposals, and its reasons for making none.
#pragma once

#include "src/optimise/rewrites/common/editor.h"
#include "src/optimise/rewrites/common/trace.h"
#include "src/optimise/rewrites/rewrite.h"

namespace asctune {

class Offers {
public:
    explicit Offers(const Subject& subject);

    /// Those that ran.
    [[nodiscard]] const Nodes& kernels() const { return kernels_; }
    /// Of those, as far as they can be followed.
    [[nodiscard]] const std::vector<Trace>& traces() const { return traces_; }

    /// `write` makes the edits and says what they do, or throws a Refusal.
    void attempt(const std::string& target, const std::function<Proposal(Editor&)>& write);
    /// Attempts each loop that ran and is `wanted`. It must get the same edits on every way that leads to it.
    void attempt_loops(const std::function<bool(const Trace&, const Loop&)>& wanted,
                       const std::function<Proposal(Editor&, const Trace&, const Loop&)>& write);
    /// Other kernels that run the edited code must get the same edits.
    void attempt_kernels(const std::function<Proposal(Editor&, const Trace&)>& write);
    /// `otherwise` is the reason if nothing was even attempted.
    Offer finish(const Phrase& otherwise = {});

private:
    /// The traces of all kernels that reach code which `edits` change. Refuses if one is incomplete.
    [[nodiscard]] std::vector<const Trace*> sharers_of(const std::vector<Edit>& edits) const;

    const Subject& subject_;
    Nodes kernels_;
    std::vector<Trace> traces_;
    std::vector<Trace> others_;  ///< Of the kernels that did not run or cannot be followed, which may share their code.
    std::vector<Proposal> proposals_;
    std::vector<Phrase> reasons_;
};

/// Whether the runs spent time on a line of `node`.
bool has_run(const Subject& subject, const Node& node);
bool is_at(const npu::Location& where, const Node& node);
/// The mean over the cases of a share of the main launch's time.
double mean_share(const Subject& subject, const std::function<double(const Launch&)>& saved_us);
/// Refuses a change whose `share` of the time is too small to be kept.
void need_worth(double share, const Phrase& what);
/// Refuses if the critical path hardly goes through the vector unit.
void need_busy_vector_unit(const Subject& subject);
/// The same, and also on a chip without vector functions.
void need_busy_registers(const Subject& subject);
/// Refuses a kernel that has work for a cube core, or is launched on one, on any path.
void need_vector_cores(const Subject& subject, const Node& kernel);
/// The most that a case allocates.
uint64_t ub_in_use(const Subject& subject);
/// Whether a caller may hand it an output that is a shifted part of an input. The framework of a registered operator
/// does not.
bool may_get_shifted_buffers(const Subject& subject, const Trace& trace);
std::vector<LaunchSite> launches_of(const Subject& subject, const Trace& trace);
/// The code of what a launch passes for `parameter`, to be evaluated once more. Refuses if that may have effects.
std::string argument_at(const Subject& subject, const LaunchSite& site, const Node& parameter);

}  // namespace asctune
