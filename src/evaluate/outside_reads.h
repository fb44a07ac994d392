// What a project's commands have read beside the project itself, and whether that is still as it was.
#pragma once

#include "src/project/snapshot.h"

namespace asctune {

/// One thread at a time may use it.
class OutsideReads {
public:
    explicit OutsideReads(const Snapshot& snapshot) : snapshot_(snapshot) {}

    /// The variables of our environment that tools heed or that the project names, with their values.
    [[nodiscard]] std::string environment() const;
    /// Every path that a hooked command of this process has looked at so far, also in vain, with its state.
    /// It only grows.
    const std::string& list();
    /// Whether a list, from any earlier process, is still true.
    bool holds(std::string_view list);

private:
    /// Empty for what the other keys cover.
    [[nodiscard]] std::string outside_part(const std::string& access) const;
    const std::string& state_of(const std::string& access);

    const Snapshot& snapshot_;
    size_t seen_ = 0;
    std::string list_;
    std::set<std::string> listed_;
    std::map<std::string, std::string> states_;
};

}  // namespace asctune
