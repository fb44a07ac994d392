// The rounds on disk. A round exists once rounds.json names it, and that file is replaced in one step.
#pragma once

#include "src/support/progress.h"
#include "src/workflows/rounds/round.h"

namespace asctune {

inline constexpr auto kPerfLog = "perf_log.md";

/// Relative to the output folder.
inline std::string round_folder(size_t round) { return fmt::format("rounds/{:03}", round); }

class RoundLog {
public:
    /// Throws InputError if the log is damaged or of another format.
    explicit RoundLog(fs::path out);

    [[nodiscard]] const fs::path& out() const { return out_; }
    [[nodiscard]] fs::path folder_of(size_t round) const { return out_ / round_folder(round); }
    /// A round's editable files. Throws InputError if they are not as it left them.
    [[nodiscard]] Sources source_of(const Round& round) const;
    /// The other files, which all rounds share.
    [[nodiscard]] fs::path contract_folder() const { return out_ / "rounds/contract"; }

    // Only while a LogLock is held.
    void keep_contract_files(const Project& project) const;
    void append(Round round, const Sources& source, const std::string& diff);

    Series series;

private:
    fs::path out_;
};

/// The files under `folder`, by their paths from there.
std::vector<fs::path> files_under(const fs::path& folder);

}  // namespace asctune
