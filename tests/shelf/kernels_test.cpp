// The generated kernels of random graphs, on the virtual NPU, against the interpreter.
#include "src/optimise/generate/calls.h"
#include "src/optimise/generate/graph/arithmetic.h"
#include "src/optimise/generate/print/names.h"
#include "src/project/cases/elements.h"
#include "src/project/project.h"
#include "tests/shelf/random_graph.h"
#include "tests/workbench/system/command_test.h"

namespace asctune::generator {
namespace {

constexpr auto kHost = R"(#include <fstream>
#include "acl/acl.h"
#include "op_kernel/shelf_dispatch.h"
using namespace asctune_shelf;
struct Memory {
    Memory(const char* file, size_t bytes, bool isInput) : file(file), host(bytes, 0), isInput(isInput) {
        aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
        if (isInput && std::ifstream(file).read(host.data(), bytes)) aclrtMemcpy(data, bytes, host.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    }
    ~Memory() {
        aclrtSynchronizeDevice();
        if (*file != 0 && !isInput) aclrtMemcpy(host.data(), host.size(), data, host.size(), ACL_MEMCPY_DEVICE_TO_HOST);
        if (*file != 0 && !isInput) std::ofstream(file) << host;
        aclrtFree(data);
    }
    const char* file;
    std::string host;
    bool isInput;
    void* data;
};
int main() {
    void* const stream = nullptr;
    aclrtSetDevice(0);
)";

class RandomKernels : public CommandTest, public testing::WithParamInterface<const char*> {
protected:
    [[nodiscard]] fs::path file_of(uint32_t seed, const Tensor& tensor) const {
        return path(fmt::format("{}_{}.bin", seed, tensor.name));
    }

    /// A block of the program, which runs the graph on its files.
    std::string block_for(uint32_t seed, const RandomGraph& random, Library& library) {
        const Plan plan = plan_for(random.graph, random.sizes, chip_, {.is_cautious = seed % 4 == 3});
        EXPECT_TRUE(all_hold(plan.graph.guards, random.sizes)) << seed;
        const auto variable = [](const Tensor& tensor) {
            return replace_all(replace_all(tensor.name, "[", "_"), "]", "");
        };
        Strings lines;
        for (const auto& [name, size] : random.sizes)
            lines.push_back(fmt::format("const int64_t {} = {};", name, size));
        for (const Tensor& tensor : plan.graph.tensors) {
            const bool is_input = tensor.role == Tensor::Role::input;
            lines.push_back(fmt::format("const Memory {}(\"{}\", {}, {});", variable(tensor),
                                        tensor.role == Tensor::Role::workspace ? "" : file_of(seed, tensor).string(),
                                        evaluate_size(tensor.elements(), random.sizes) * npu::size_of(tensor.dtype),
                                        is_input));
            if (!is_input) continue;
            TensorWriter writer(file_of(seed, tensor), tensor.dtype);
            writer.append(random.inputs.at(tensor.name));
            writer.close();
        }
        const HostNames host{[](Expr symbol) { return symbol->name; },
                             [&](const Tensor& tensor) { return variable(tensor) + ".data"; },
                             [](const Tensor& tensor) { return element_type(tensor.dtype); }};
        std::ranges::copy(library.launches(plan, host), std::back_inserter(lines));
        return fmt::format("    {{  // Seed {}\n{}    }}\n", seed, indented(lines, 2));
    }

    void expect_output(uint32_t seed, const Tensor& tensor, const std::vector<double>& expected) const {
        const std::string bytes = read_file(file_of(seed, tensor));
        ASSERT_EQ(bytes.size(), expected.size() * npu::size_of(tensor.dtype));
        std::vector<double> got(expected.size());
        widen(tensor.dtype, std::as_bytes(std::span(bytes)).data(), got);
        double largest = 1e-3;
        for (const double value : expected)
            largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
        const double rounding = tensor.dtype == DType::bf16 ? 0x1p-7 : tensor.dtype == DType::f16 ? 0x1p-10 : 1e-4;
        for (size_t i = 0; i < got.size(); ++i) {
            const double wanted = narrowed(tensor.dtype, expected[i]);
            const double tolerance = is_float(tensor.dtype) ? rounding * std::abs(wanted) + 2e-5 * largest + 1e-7 : 0;
            if (std::isnan(wanted) ? std::isnan(got[i]) : got[i] == wanted || std::abs(got[i] - wanted) <= tolerance)
                continue;
            FAIL() << "seed " << seed << ": " << tensor.name << "[" << i << "] is " << got[i] << ", not " << wanted;
        }
    }

    void check(uint32_t first_seed, uint32_t end) {
        Library library("random", chip_.arch);
        std::map<uint32_t, RandomGraph> graphs;
        std::string program = kHost;
        for (uint32_t seed = first_seed; seed < end; ++seed)
            program += block_for(seed, graphs[seed] = random_graph(seed), library);
        for (const auto& [file, text] : shelf_sources(library.headers(), library.code(), "", chip_)) write(file, text);
        write("op.asc", program + "}\n");
        const Reply reply = asctune(fmt::format("run op.asc --soc {}", GetParam()));
        ASSERT_EQ(reply.status, 0) << "seeds from " << first_seed << ": " << reply.output.substr(0, 1500);
        for (const auto& [seed, random] : graphs) {
            const Tensors expected = interpret(random.graph, random.sizes, random.inputs);
            for (const Tensor& tensor : random.graph.tensors) {
                if (tensor.role == Tensor::Role::output) expect_output(seed, tensor, expected.at(tensor.name));
            }
        }
    }

private:
    npu::Chip chip_ = choose_chip(GetParam(), "");
};

TEST_P(RandomKernels, AgreeWithTheInterpreter) {
    constexpr uint32_t kPerProgram = 20;
    const auto count = static_cast<uint32_t>(parse_number(environment_variable("ASCTUNE_RANDOM_GRAPHS")).value_or(40));
    for (uint32_t first = 0; first < count; first += kPerProgram) check(first, std::min(first + kPerProgram, count));
}

TEST_P(RandomKernels, TakeARowOfOneLineForEveryLine) {
    for (const uint32_t seed : {144U, 161U}) check(seed, seed + 1);
}

INSTANTIATE_TEST_SUITE_P(BothChips, RandomKernels, testing::Values("Ascend950PR", "Ascend910B1"));

}  // namespace
}  // namespace asctune::generator
