// Tests that use asctune as its users do: through the command line, on a project in a scratch folder.
#pragma once

#include <nlohmann/json.hpp>

#include "src/support/process.h"
#include "tests/workbench/scratch_test.h"

namespace asctune {

inline constexpr auto kProgram = ASCTUNE_BINARY_DIR "/bin/asctune";

struct Reply {
    int status = 0;
    std::string output;
    nlohmann::json json;
};

class CommandTest : public ScratchTest {
protected:
    /// Runs `asctune WORDS`. With `through_stand_in`, the virtual toolkit plays CANN's part and `--on board` uses it.
    Reply asctune(const std::string& words, bool through_stand_in = false) const {
        Strings arguments = split(words, " ");
        arguments.insert(arguments.begin() + 1,
                         {"--json", "result.json", "--on", through_stand_in ? "board" : "virtual"});
        arguments.insert(arguments.begin(), kProgram);
        if (through_stand_in) arguments.insert(arguments.begin(), {kProgram, "exec", "--"});
        const Exit exit = run(arguments);
        return {exit.code, exit.output, nlohmann::json::parse(read_file(path("result.json")))};
    }

    Exit run(const Strings& arguments, const fs::path& folder = ".") const {
        return run_command({.arguments = arguments,
                            .folder = path(folder),
                            .environment = {{"ASCTUNE_CACHE_DIR", ASCTUNE_BINARY_DIR "/test-cache"}, {"LC_ALL", "C"}}});
    }

    /// Makes the project op/ from a file of tests/workbench/programs.
    void use_program(const std::string& name) const {
        write("op/op.asc", read_file(ASCTUNE_SOURCE_DIR "/tests/workbench/programs/" + name));
        write("op/host.h", read_file(ASCTUNE_SOURCE_DIR "/examples/exp/host.h"));
    }

    /// whole_tiles.asc, with two cases that every likely tile divides. `more` goes at the end of its asctune.toml.
    /// Unless that says otherwise, only its constants are tuned.
    void use_negation(std::string more = "") const {
        if (!contains(more, "[tune]\n")) more += "\n[tune]\n";
        if (!contains(more, "shelf ="))
            more = replace_all(more, "[tune]\n", "[tune]\nrewrites = false\nshelf = false\n");
        use_program("whole_tiles.asc");
        write("op/cases.csv",
              "case_id,input_shape,dtype,note\nsmall,[[32768]],float32,<b>mine</b>\nlarge,[[262144]],float32,\n");
        write("op/asctune.toml",
              "[build]\nsources = ['op.asc']\n[run]\ncommand = '{exe} {numel0} {in0} {out0}'\n" + more);
    }

    void edit(const std::string& from, const std::string& to, const fs::path& file = "op/op.asc") const {
        const std::string text = read_file(path(file));
        ASSERT_THAT(text, HasSubstr(from));
        write(file, replace_all(text, from, to));
    }
};

}  // namespace asctune
