// Builds a program of programs/ and runs it with a record.
#pragma once

#include <fmt/core.h>

#include "npu/record/recorder.h"
#include "tests/toolkit/workspace.h"

namespace asctune {

/// A program and how it is compiled.
struct Build {
    std::string program;
    int arch = 3510;
    bool auto_sync = true;

    [[nodiscard]] std::string name() const {
        return fmt::format("{}_{}{}", program, arch, auto_sync ? "" : "_manual_sync");
    }
    [[nodiscard]] std::string source() const {
        return ASCTUNE_SOURCE_DIR "/tests/kernels/programs/" + program + ".asc";
    }
};

inline std::ostream& operator<<(std::ostream& stream, const Build& build) { return stream << build.name(); }

class KernelTest : public driver::Workspace {
protected:
    struct Result {
        std::string output;
        std::string record_text;
        npu::RunRecord record;
    };

    [[nodiscard]] bool compile(const Build& build) const {
        const driver::Outcome outcome = shell(
            fmt::format("bisheng '{0}' -o program --npu-arch=dav-{1} -DARCH={1} --cce-auto-sync={2} -DAUTO_SYNC={3:d}",
                        build.source(), build.arch, build.auto_sync ? "on" : "off", build.auto_sync));
        EXPECT_EQ(outcome.status, 0) << outcome.output;
        return outcome.status == 0;
    }

    [[nodiscard]] Result execute(const std::string& arguments, int threads = 1) const {
        // Ranks write in any order.
        std::string output = output_of(
            fmt::format(": > record; ASCTUNE_RECORD=record ASCTUNE_THREADS={} ./program {} > printed; sort printed",
                        threads, arguments));
        return {std::move(output), output_of("sort record"), npu::read_record(path("record"))};
    }
};

}  // namespace asctune
