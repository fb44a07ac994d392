// The AST of one version of a project, with the launches in it.
#pragma once

#include "src/source/edits.h"
#include "src/source/node.h"
#include "src/support/files.h"

namespace asctune {

/// `kernel<<<blocks, ub, stream>>>(arguments)`
struct LaunchSite {
    const Node* call = nullptr;
    const Node* kernel = nullptr;
    /// What stands between `<<<` and `>>>`, each as an edit that changes nothing.
    std::vector<Edit> settings;
};

class Syntax {
public:
    /// Reads the trees that the compiler left in `trees` when it built `sources` in the folder `root`.
    Syntax(Sources sources, const fs::path& root, const fs::path& trees);
    Syntax(const Syntax&) = delete;
    Syntax& operator=(const Syntax&) = delete;

    [[nodiscard]] const Sources& sources() const { return sources_; }
    /// Has one child for each translation unit. It has none if clang could not read them.
    [[nodiscard]] const Node& root() const { return root_; }
    [[nodiscard]] std::vector<LaunchSite> launches() const;
    /// `start`, and the user's functions that it calls, directly or not.
    [[nodiscard]] Nodes reachable_from(const Node& start) const;
    /// The user's class that is the type of `node`, or that it points to.
    [[nodiscard]] const Node* record_of(const Node& node) const;
    /// The user's function or lambda that a call runs, also through `asc_vf_call`. Null if that is not clear.
    [[nodiscard]] const Node* callee_of(const Node& call) const;
    /// Whether a call may run the user's code, even if `callee_of` cannot tell which.
    [[nodiscard]] bool is_users(const Node& call) const;

private:
    void resolve_members();

    Sources sources_;
    Node root_;
    std::multimap<std::string, const Node*> functions_;  ///< Those with a body.
};

/// The blanks before the first word on the line of `node`.
std::string indent_of(const Node& node, const Sources& sources);

}  // namespace asctune
