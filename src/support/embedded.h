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

/// The files of shelf/, by name.
const std::map<std::string, std::string_view>& shelf_files();
/// The files of src/workflows/cann_bench/python and templates/cann_bench, by name.
const std::map<std::string, std::string_view>& bench_files();
/// The files of templates/mc2, by name.
const std::map<std::string, std::string_view>& mc2_files();

}  // namespace asctune::embedded
