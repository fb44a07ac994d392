// Writing a study into the output folder.
#pragma once

#include "src/optimise/search/study.h"
#include "src/workflows/output_folder.h"
#include "src/workflows/tune/json.h"

namespace asctune {

inline constexpr auto kTuningJson = "tune.json";
inline constexpr auto kProfiles = "perf_per_case";
inline constexpr auto kReportPage = "report.html";
std::string plan_file_name(Language language);
std::string report_file_name(Language language);

/// `folder`/summary.csv, and for each case and version its profile, its trace and the profiler's own files.
void publish_profiles(OutputFolder& out, const Study& study, const std::string& folder);

/// The baseline and each verified plan as a whole project, and each plan's diff beside it.
void publish_projects(OutputFolder& out, const Study& study);

/// Everything that `tune` leaves behind. It also serves a study that stopped early.
void publish_tuning(OutputFolder& out, const Study& study, Language language);
/// Whether `result` is the JSON of a command that succeeded.
bool is_finished(const fs::path& result);
/// What a finished `tune` left in `folder`. Throws InputError if there is none.
Json read_tuning(const fs::path& folder);
/// Fails now, rather than at the end of the search, if that would overwrite someone's work.
void require_room_for_tuning(const OutputFolder& out, const Study& study, Language language);

}  // namespace asctune
