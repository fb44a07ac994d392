// Projects for the tests of the shelf.
#pragma once

#include "tests/workbench/system/command_test.h"

namespace asctune {

class ShelfTest : public CommandTest {
protected:
    void use(const std::string& program, const std::string& defines, const std::string& arguments) const {
        use_program("../../shelf/programs/" + program);
        write("op/asctune.toml",
              fmt::format("[build]\nsources = ['op.asc']\ndefines = [{}]\n[run]\ncommand = '{{exe}} {}'\n"
                          "[tune]\nrewrites = false\ndiscover = false\n",
                          defines, arguments));
    }

    void use_scalars(const std::string& result, const std::string& place = "at") const {
        use("by_scalars.asc",
            fmt::format("'RESULT={}', 'PLACE={}', 'WEIGHTED={:d}', 'REDUCES={:d}'", result, place,
                        contains(result, "w("), place == "line"),
            "{dim0_0} {dim0_1} {dim0_2} {attr.epsilon} {in0} {out0}");
        write("op/cases.csv",
              "input_shape;dtype;attrs\n[[6,40,30]];float32;{\"epsilon\":0.001}\n[[90,70,1]];float32;{\"epsilon\":1e-5}"
              "\n");
    }

    void use_activation() const {
        use("activation.asc", "", "{numel0} {attr.mode} {attr.slope} {out0}");
        write("op/cases.csv",
              "input_shape;dtype;attrs\n[[65536]];half;{\"mode\":0,\"slope\":0.1}\n[[32768]];half;{\"mode\":0,"
              "\"slope\":0.3}\n"
              "[[16384]];half;{\"mode\":1,\"slope\":0}\n[[8192]];half;{\"mode\":1,\"slope\":0.1}\n");
    }

    [[nodiscard]] static nlohmann::json template_step(const Reply& reply) {
        return reply.json["plans"].empty() ? nlohmann::json::object() : reply.json["plans"][0]["steps"][0];
    }
};

}  // namespace asctune
