// One program that holds both a plan and the original, with a condition at each launch that chooses between them.
#pragma once

#include "src/optimise/equivalence/outline.h"

namespace asctune {

/// The declarations that the plan changes stay as it has them, and the original's follow under names with "original" in
/// front. The host code around the launches is the original's, so nothing but a guarded launch meets the plan.
class Fork {
public:
    Fork(const Syntax& original, const Syntax& plan);

    [[nodiscard]] const Names& changed() const { return changed_; }
    /// Whether the plan launches another kernel at this place of the original, or with other values.
    [[nodiscard]] bool changes(const LaunchSite& launch) const;
    /// The changed names, and the host's variables that are computed from them.
    [[nodiscard]] Names affected_names() const;

    /// By the original's launch. An empty text always holds, and a launch that is left out stays the original's.
    using Conditions = std::map<const Node*, std::string>;
    /// The files that differ from the plan's. Nothing if its host code has another structure than the original's.
    [[nodiscard]] std::optional<Sources> write(const Conditions& conditions) const;

private:
    [[nodiscard]] const Node* counterpart_of(const Node& call) const;
    [[nodiscard]] const TopLevel* counterpart_of(const TopLevel& declaration) const;
    [[nodiscard]] Nodes statements_for(const Node& call) const;
    [[nodiscard]] std::string guarded(const Node& call, const std::string& condition) const;
    [[nodiscard]] std::string host_code(const TopLevel& declaration, const Conditions& conditions) const;

    const Syntax& original_;
    const Syntax& plan_;
    std::vector<TopLevel> before_ = outline_of(original_);
    std::vector<TopLevel> after_ = outline_of(plan_);
    std::vector<LaunchSite> launches_before_ = original_.launches();
    std::vector<LaunchSite> launches_after_ = plan_.launches();
    Names changed_ = changed_names(before_, after_);
};

}  // namespace asctune
