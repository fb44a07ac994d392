// What the vendor's compiler refuses, and what looks like it but is allowed.
#include <regex>
#include <sstream>

#include "tests/toolkit/workspace.h"

namespace asctune::driver {
namespace {

struct Source {
    const char* name;
    const char* arch;
};

void PrintTo(const Source& source, std::ostream* out) { *out << source.name << "_" << source.arch; }

class Language : public Workspace, public testing::WithParamInterface<Source> {};

/// `// refused "words"` marks a line that must get an error. `// refused on ARCH "words"` does so for one chip.
TEST_P(Language, RefusesTheMarkedLinesAndNoOthers) {
    const fs::path file =
        fs::path(ASCTUNE_SOURCE_DIR) / "tests/toolkit/programs/refused" / (std::string(GetParam().name) + ".asc");
    const std::string errors =
        failure_of("bisheng -c -ferror-limit=0 " + file.string() + " --npu-arch=dav-" + GetParam().arch);
    const std::regex mark(std::string("// refused (?:on ") + GetParam().arch + " )?\"(.*)\"");
    std::istringstream lines(read_file(file));
    int number = 0;
    for (std::string line; std::getline(lines, line);) {
        const std::string error = "asc:" + std::to_string(++number) + ":[0-9]+: error: [^\n]*";
        std::smatch match;
        const bool is_marked = std::regex_search(line, match, mark);
        EXPECT_EQ(std::regex_search(errors, std::regex(error + match.str(1))), is_marked) << line << "\n" << errors;
    }
}

INSTANTIATE_TEST_SUITE_P(Rules, Language,
                         testing::Values(Source{"device_code", "3510"}, Source{"device_code", "2201"},
                                         Source{"host_code", "3510"}, Source{"bfloat16", "3510"},
                                         Source{"bfloat16", "2201"}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace asctune::driver
