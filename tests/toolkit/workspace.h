// A temporary folder in which a test acts as a user of the toolkit.
#pragma once

#include <gmock/gmock.h>

#include "toolkit/driver/system.h"

namespace asctune::driver {

struct Outcome {
    int status = 0;
    std::string output;  ///< Both streams.
};

class Workspace : public testing::Test {
protected:
    [[nodiscard]] fs::path path(const std::string& name) const { return folder_ / name; }

    void write(const std::string& name, const std::string& text) const {
        fs::create_directories(path(name).parent_path());
        write_file(path(name), text);
    }

    /// Runs a bash script in the folder, with the toolkit's environment. Tests share their precompiled headers.
    [[nodiscard]] Outcome shell(const std::string& script) const {
        const std::string preamble = R"(exec >&2; set -e; cd "$1"; source "$2/lib/asctune/set_env.sh"
            export ASCTUNE_CACHE_DIR="$2/test-cache" PROGRAMS="$3/tests/toolkit/programs"
            )";
        const int status =
            run({"/bin/bash", "-c", preamble + script, "test", path(""), ASCTUNE_BINARY_DIR, ASCTUNE_SOURCE_DIR},
                path("output.txt"));
        return {status, read_file(path("output.txt"))};
    }

    /// The output of a script that must succeed.
    [[nodiscard]] std::string output_of(const std::string& script) const {
        const Outcome outcome = shell(script);
        EXPECT_EQ(outcome.status, 0) << outcome.output;
        return outcome.output;
    }

    /// The output of a script that must fail.
    [[nodiscard]] std::string failure_of(const std::string& script) const {
        const Outcome outcome = shell(script);
        EXPECT_NE(outcome.status, 0) << outcome.output;
        return outcome.output;
    }

private:
    ScratchFolder folder_{fs::temp_directory_path()};
};

}  // namespace asctune::driver
