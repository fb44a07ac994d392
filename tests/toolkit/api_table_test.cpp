// Holds the table of API facts to the headers, and to the instructions behind its calls.
#include <fmt/format.h>

#include <regex>
#include <set>

#include "npu/api/calls.h"
#include "tests/toolkit/workspace.h"

namespace asctune::driver {
namespace {

using npu::ApiCall;

std::string preprocessed_headers() { return read_file(fs::path(ASCTUNE_BINARY_DIR) / "toolkit/coverage/headers.txt"); }

/// For each call that passes its name and an element function to the device, asserts that its row has that function.
std::string assertions_on_functions() {
    static const std::regex kUse(R"re("(\w+)", Vnpu::Op::(\w+))re");
    constexpr size_t kLongestName = 32;
    const std::string headers = preprocessed_headers();
    std::string assertions;
    for (size_t at = 0; (at = headers.find("\", Vnpu::Op::", at + 1)) != std::string::npos;) {
        const std::string text = headers.substr(headers.rfind('"', at - 1), 3 * kLongestName);
        std::smatch use;
        if (!std::regex_search(text, use, kUse, std::regex_constants::match_continuous)) continue;
        if (const std::optional<npu::Op> op = npu::api_call(use.str(1)).work.op)
            assertions += fmt::format("static_assert(int(asctune::npu::Op::{}) == {}, \"{}\");\n", use.str(2),
                                      fmt::underlying(*op), use.str(1));
    }
    return assertions;
}

using ApiTable = Workspace;

TEST_F(ApiTable, AgreesWithTheHeadersOnNamesFunctionsAndRegisterForms) {
    const std::string assertions = assertions_on_functions();
    EXPECT_THAT(assertions, testing::HasSubstr("\"LeakyRelu\""));
    std::string source = "#include \"kernel_operator.h\"\n" + assertions;
    for (const ApiCall& call : npu::api_calls()) {
        if (call.types) source += fmt::format("namespace on_tensors {{ using AscendC::{}; }}\n", call.name);
        if (call.has_register_form())
            source += fmt::format("namespace on_registers {{ using AscendC::Reg::{}; }}\n", call.name);
    }
    write("names.asc", source);
    EXPECT_EQ(output_of("bisheng -c names.asc -o names.o --npu-arch=dav-3510"), "");
}

TEST_F(ApiTable, ListsEachNameOnce) {
    std::set<std::string> names;
    for (const ApiCall& call : npu::api_calls()) EXPECT_TRUE(names.insert(call.name).second) << call.name;
}

TEST_F(ApiTable, GivesACallTheInputsOfItsInstructionAndNoFurtherType) {
    for (const ApiCall& call : npu::api_calls()) {
        if (!call.work.op) continue;
        SCOPED_TRACE(call.name);
        const npu::ElementFunction& function = npu::element_function(*call.work.op);
        size_t inputs = 0;
        for (size_t i = 0; i < call.operands.size(); ++i) inputs += call.reads(i) ? 1 : 0;
        EXPECT_EQ(inputs, function.input_count());
        if (!call.types) continue;
        for (const npu::Arch arch : {npu::Arch::dav2201, npu::Arch::dav3510}) {
            const npu::TypeSet taken = call.types->on(arch) | call.types->only_with_count.on(arch);
            EXPECT_EQ(npu::names_in(taken & ~function.legal.on(arch)), "none");
        }
    }
}

}  // namespace
}  // namespace asctune::driver
