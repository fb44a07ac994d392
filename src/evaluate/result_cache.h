// Results on disk, one file each, so that a second run resumes where the first one stopped.
#pragma once

#include <mutex>
#include <optional>

#include "src/evaluate/outside_reads.h"
#include "src/evaluate/result.h"

namespace asctune {

/// An entry counts only while all that was read to make it is unchanged. Threads may use it at the same time.
class ResultCache {
public:
    /// With an empty `folder`, nothing is kept.
    ResultCache(fs::path folder, const Snapshot& snapshot);

    /// `description` has all else that decides the entry.
    std::optional<std::string> find(const std::string& description);
    void keep(const std::string& description, std::string_view content);

private:
    [[nodiscard]] fs::path entry(const std::string& description) const;

    fs::path folder_;
    std::mutex mutex_;
    OutsideReads reads_;
    std::string environment_ = reads_.environment();
    std::map<std::string, bool> lists_that_hold_;  ///< By digest, with which each entry begins.
    std::string saved_list_;
    size_t saved_size_ = 0;
};

std::string encode_result(const CaseResult& result);
/// Nothing if it is damaged or of another format.
std::optional<CaseResult> decode_result(std::string_view bytes);

/// Also nothing if there is no such file.
std::optional<CaseResult> load_result(const fs::path& file);
void store_result(const fs::path& file, const CaseResult& result);

}  // namespace asctune
