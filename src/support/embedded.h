// Files of this tree that are compiled into the program. src/CMakeLists.txt defines them.
#pragma once

#include <string_view>

namespace asctune::embedded {

extern const std::string_view kGoldenWorker;
extern const std::string_view kReportStyle;

}  // namespace asctune::embedded
