#include "benchmarks/commands/workloads.h"

namespace asctune {
namespace {

using Calls = std::vector<Call>;

constexpr int64_t kColumns = 1000;
constexpr int64_t kUsualCases = 20;
constexpr int64_t kUsualRows = 500;

/// Cases of somewhat different shapes, with `rows` on average.
std::string cases_of(int64_t count, int64_t rows, bool has_weights) {
    std::string text = "case_id;input_shape;dtype;value_range\n";
    for (int64_t i = 0; i < count; ++i) {
        const int64_t columns = kColumns - 40 + 9 * (i % 10);
        text +=
            fmt::format("{};[[{}, {}]{}];{};[1, 2]\n", i + 1, rows, columns,
                        has_weights ? fmt::format(", [{0}], [{0}]", columns) : "", has_weights ? "float32" : "float16");
    }
    return text;
}

/// The layer normalisation of benchmarks/normalisation_kernel, as op/.
void write_project(const fs::path& folder, int64_t cases, int64_t rows) {
    const fs::path from = ASCTUNE_SOURCE_DIR "/benchmarks/normalisation_kernel";
    write_file(folder / "op/host.h", read_file(ASCTUNE_SOURCE_DIR "/examples/exp/host.h"));
    write_file(folder / "op/layer_norm.asc",
               replace_all(read_file(from / "layer_norm.asc"), "../../examples/exp/host.h", "host.h"));
    write_file(folder / "op/asctune.toml",
               replace_all(read_file(from / "asctune.toml"), "[tune]\nshelf = false", "[check]\ngolden = 'golden.py'"));
    write_file(folder / "op/golden.py", R"(import numpy as np

def golden(x, gamma, beta):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5) * gamma + beta
)");
    write_file(folder / "op/cases.csv",
               replace_all(cases_of(cases, rows, true), "[1, 2]", "[[-2, 2], [1, 2], [5, 6]]"));
}

/// A CANN-Bench task. The project's own golden function stands in, so that no PyTorch is needed.
Calls write_task(const fs::path& folder, int64_t cases, int64_t rows) {
    write_file(folder / "tasks/one/f/proto.yaml",
               "operator:\n  name: F\n  inputs: [{name: x}]\n  schema: f(Tensor x) -> Tensor\n");
    write_file(folder / "tasks/one/f/golden.py", "import torch\n\ndef f(x):\n    return x * torch.sqrt(x) + 1\n");
    write_file(folder / "tasks/one/f/cases.csv", cases_of(cases, rows, false));
    write_file(folder / "golden.py", "def golden(x):\n    return x**1.5 + 1\n");
    Json baselines;
    for (int64_t id = 1; id <= cases; ++id)
        baselines["one"]["f"][std::to_string(id)] = {{"baseline_perf_us", 9}, {"t_hw_us", 1}};
    write_file(folder / "tasks/metadata/950pr.json", to_text(baselines));
    return {{"init", {{"path", "op"}, {"task", "tasks/one/f"}}}};
}

Workload fixed(const std::string& name, const Call& call) {
    return {name, "", {1}, [call](const fs::path& folder, int64_t) {
                write_project(folder, 1, 1);
                return Calls{call};
            }};
}

/// The same calls on more cases, and on larger ones.
void add_both_ways(std::vector<Workload>& all, const std::string& name,
                   const std::function<Calls(const fs::path&, int64_t cases, int64_t rows)>& prepare) {
    all.push_back({name, "cases", {1, kUsualCases, 10 * kUsualCases}, [prepare](const fs::path& folder, int64_t cases) {
                       return prepare(folder, cases, cases == 1 ? 8 : kUsualRows);
                   }});
    all.push_back({name, "rows", {8, kUsualRows, 10 * kUsualRows}, [prepare](const fs::path& folder, int64_t rows) {
                       return prepare(folder, rows == 8 ? 1 : kUsualCases, rows);
                   }});
}

void add_projects(std::vector<Workload>& all) {
    const Json search = {{"path", "op"}, {"budget", 8}};
    for (const Call& call :
         Calls{{"verify", {{"path", "op"}}}, {"profile", {{"path", "op"}}}, {"analyze", search}, {"tune", search}}) {
        add_both_ways(all, call.command, [call](const fs::path& folder, int64_t cases, int64_t rows) {
            write_project(folder, cases, rows);
            return Calls{call};
        });
    }
    all.push_back({"confirm", "cases", {1, 2, 20}, [](const fs::path& folder, int64_t cases) {
                       write_project(folder, cases, 8);
                       return Calls{{"tune", {{"path", "op"}, {"budget", 2}}},
                                    {"exec", {{"args", {ASCTUNE_PROGRAM, "confirm", "op_asctune"}}}}};
                   }});
    all.push_back({"round", "earlier rounds", {1, 10, 100}, [](const fs::path& folder, int64_t rounds) {
                       write_project(folder, kUsualCases, 8);
                       return Calls(rounds + 1, {"round", {{"path", "op"}, {"hypothesis", "the same again"}}});
                   }});
}

Calls run_one_program(const fs::path& folder, int64_t rows) {
    write_project(folder, 1, 1);
    write_file(folder / "x.bin", std::string(rows * kColumns * sizeof(float), '?'));
    const Strings arguments = {std::to_string(rows), std::to_string(kColumns), "x.bin", "x.bin", "x.bin", "y.bin"};
    return {{"run", {{"path", "op/layer_norm.asc"}, {"args", arguments}}}};
}

Calls read_a_profile(const fs::path& folder, int64_t launches) {
    std::string text = "Device_id,Op Name,Task Duration(us),Block Dim,aiv_time(us),aiv_vec_ratio,aiv_mte2_ratio\n";
    for (int64_t i = 0; i < launches; ++i)
        text += fmt::format("0,kernel{},{}.5,40,{},0.{},0.4\n", i % 50, 20 + i % 7, 10 + i % 7, 10 + i % 80);
    write_file(folder / "op_summary.csv", text);
    return {{"analyze", {{"path", "op_summary.csv"}}}};
}

void add_tasks(std::vector<Workload>& all) {
    const auto after_init = [](const std::string& command) {
        return [command](const fs::path& folder, int64_t cases) {
            Calls calls = write_task(folder, cases, cases == 1 ? 8 : kUsualRows);
            const Strings add_golden = {"sed", "-i", "s|^.check.$|&\\ngolden = '../golden.py'|", "op/asctune.toml"};
            calls.push_back({"exec", {{"args", add_golden}}});
            calls.push_back({command, {{"path", "op"}, {"task", "tasks/one/f"}}});
            return calls;
        };
    };
    const std::vector<int64_t> cases = {1, kUsualCases, 10 * kUsualCases};
    all.push_back({"init --task", "cases", cases,
                   [](const fs::path& folder, int64_t count) { return write_task(folder, count, kUsualRows); }});
    all.push_back({"score", "cases", cases, after_init("score")});
    all.push_back({"export", "cases", cases, after_init("export")});
}

void add_mc2(std::vector<Workload>& all) {
    const Call start = {"mc2", {{"action", "new"}, {"path", "fused"}, {"ranks", 2}}};
    all.push_back(fixed("mc2 new", start));
    all.push_back({"mc2 status", "", {1}, [start](const fs::path&, int64_t) {
                       return Calls{start, {"mc2", {{"action", "status"}, {"path", "fused"}}}};
                   }});
    for (const std::string action : {"review", "scan"}) {
        all.push_back({"mc2 " + action, "rows", {128, 512, 5120}, [=](const fs::path&, int64_t rows) {
                           const Strings fill_in = {"sed",
                                                    "-i",
                                                    "s/^TODO/[x]/",
                                                    "fused/docs/DESIGN.md",
                                                    "fused/docs/PLAN.md",
                                                    "fused/docs/WALKTHROUGH.md"};
                           Json timed = {{"action", action}, {"path", "fused"}};
                           timed["shape"] = fmt::format("{},512,512", rows);
                           if (action == "scan") timed["tile_counts"] = "2,4";
                           return Calls{start, {"exec", {{"args", fill_in}}}, {"mc2", timed}};
                       }});
    }
}

Calls test_an_operator(const fs::path& folder, int64_t millions) {
    fs::copy(ASCTUNE_SOURCE_DIR "/examples/weighted_sum", folder / "op", fs::copy_options::recursive);
    return {{"whitebox", {{"path", "op"}, {"high_budget", millions}}}};
}

}  // namespace

std::vector<Workload> workloads() {
    std::vector<Workload> all = {fixed("shelf", {"shelf"}),
                                 fixed("api", {"api", {{"name", "DataCopyPad"}}}),
                                 fixed("exec", {"exec", {{"args", {"true"}}}}),
                                 fixed("init", {"init", {{"path", "op"}, {"force", true}}}),
                                 fixed("doctor", {"doctor"}),
                                 {"run", "rows", {8, 4000, 40000}, run_one_program},
                                 {"analyze a profile", "launches", {10, 10000, 100000}, read_a_profile}};
    add_projects(all);
    add_tasks(all);
    add_mc2(all);
    all.push_back({"whitebox", "M elements", {0, 20, 200}, test_an_operator});
    return all;
}

}  // namespace asctune
