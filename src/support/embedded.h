// Files of this tree that are compiled into the program. src/CMakeLists.txt defines them.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace asctune::embedded {

extern const std::string_view kGoldenWorker;
extern const std::string_view kCardTest;
extern const std::string_view kCardTestOptions;
extern const std::string_view kReportStyle;
extern const std::string_view kAllHeaders;
extern const std::string_view kCoveragePage;

/// The files of shelf/, by name.
const std::map<std::string, std::string_view>& shelf_files();
/// The files of src/bench/python and src/bench/scaffold, by name.
const std::map<std::string, std::string_view>& bench_files();
/// The files of src/mc2/scaffold, by name.
const std::map<std::string, std::string_view>& mc2_files();

}  // namespace asctune::embedded
