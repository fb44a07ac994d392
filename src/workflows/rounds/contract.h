// The measurement contract: everything that decides a verdict or a time, apart from the kernel's own source.
#pragma once

#include "src/project/project.h"

namespace asctune {

/// Values by name: "check.rtol", "cases", "chip", "file golden.py", ...
using Terms = std::map<std::string, std::string>;

std::string file_term(const fs::path& file);

/// Why a candidate has no time.
struct Reason {
    /// "contract", "synchronisation", "unrelated-changes", or the name of a Failure.
    std::string kind;
    Phrase text;

    [[nodiscard]] std::string in(Language language) const { return kind + ": " + text.in(language); }
};

enum class FileRole : uint8_t { editable, contract, ignored };
FileRole role_of(const fs::path& file, const Config& config);

/// The text of the files that a round or an agent may change.
Sources editable_sources(const Snapshot& snapshot, const Config& config);

/// The configuration, the cases, the chip and the contract's files, as they are on disk now.
Terms terms_of(const Project& project);
/// A new file breaks nothing unless it is a build file, because private copies leave it out.
std::vector<Reason> breaches(const Terms& agreed, const Terms& now);

/// Turns `project` into the baseline, so that the evaluator takes its present state as a candidate.
void rewind(Project& project, const Terms& agreed, const Sources& baseline);
/// The files of `sources` that differ from `baseline`. One that is gone is empty.
Sources changes_from(const Sources& baseline, Sources sources);

/// Nothing if no synchronisation went, or if there is a proof.
std::optional<Reason> unproved_removal(const Strings& removed, const std::string& proof, const Phrase& how_to_give_one);

}  // namespace asctune
