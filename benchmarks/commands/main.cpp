// The CPU time and memory of every command, from the command line and through MCP, as a table for docs/speed.md.
// Usage: commands_benchmark [NAME...], where each NAME is that of a row.
#include <algorithm>

#include "benchmarks/commands/workloads.h"
#include "benchmarks/cost.h"
#include "src/cli/mcp/tools.h"

namespace asctune {
namespace {

Strings command_line(const Call& call) {
    Strings words = {ASCTUNE_PROGRAM, call.command, "--json", "result.json"};
    for (const auto& [name, value] : call.arguments.items()) {
        if (name == "args") continue;
        if (name != "action" && name != "path" && name != "name") words.push_back("--" + replace_all(name, "_", "-"));
        if (!value.is_boolean()) words.push_back(value.is_string() ? value.get<std::string>() : value.dump());
    }
    words.emplace_back("--");
    std::ranges::copy(call.arguments.value("args", Strings{}), std::back_inserter(words));
    return words;
}

/// From the server's start to its end.
Cost through_mcp(const Call& call, const fs::path& folder) {
    const Json parameters = {{"name", call.command}, {"arguments", call.arguments}};
    write_file(folder / "request.json",
               to_text({{"jsonrpc", "2.0"}, {"id", 1}, {"method", "tools/call"}, {"params", parameters}}));
    const Cost cost = cost_of({"sh", "-c", R"(exec "$0" mcp <request.json >reply.json)", ASCTUNE_PROGRAM}, folder);
    const Json reply = read_json(folder / "reply.json");
    if (reply.at("result").at("structuredContent").at("status") != "ok") throw std::runtime_error(to_text(reply));
    return cost;
}

/// Builds are cached and results are not, so that what is timed is the work that grows with the input.
Cost measure(const Workload& workload, int64_t size, bool by_mcp, const fs::path& folder) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        if (entry.path().filename() != "cache") fs::remove_all(entry);
    }
    const std::vector<Call> calls = workload.prepare(folder, size);
    if (by_mcp && !is_tool(calls.back().command)) return {};
    for (size_t i = 0; i + 1 < calls.size(); ++i) cost_of(command_line(calls[i]), folder);
    fs::remove_all(folder / "cache/results");
    return by_mcp ? through_mcp(calls.back(), folder) : cost_of(command_line(calls.back()), folder);
}

std::string seconds(const Cost& cost) {
    return cost.seconds == 0 ? "" : fmt::format("{:.{}f}", cost.cpu_seconds, cost.cpu_seconds < 1 ? 2 : 1);
}

void print_row(const Workload& workload, const fs::path& folder) {
    const auto at = [&](size_t index, bool by_mcp) {
        return index < workload.sizes.size() ? measure(workload, workload.sizes[index], by_mcp, folder) : Cost{};
    };
    const Cost first = at(0, false);
    const Cost small = at(0, false);
    const Cost small_by_mcp = at(0, true);
    const Cost usual = at(1, false);
    const Cost large = at(2, false);
    const bool grows = workload.sizes.size() > 1;
    fmt::print("| `{}` | {} | {} | {} | {} | {} | {} | {} | {} |\n", workload.name,
               grows ? fmt::format("{} {}", workload.sizes[1], workload.unit) : "", seconds(first), seconds(small),
               seconds(usual), seconds(large), seconds(small_by_mcp), seconds(at(2, true)),
               grows ? fmt::format("{}, {}", usual.peak_mb, large.peak_mb) : std::to_string(small.peak_mb));
}

void print_table(const Strings& chosen) {
    const ScratchFolder scratch;
    cost_of({ASCTUNE_PROGRAM, "doctor"}, scratch.path());  // It leaves the precompiled headers.
    fmt::print(
        "| Command | Usual size | Small, first time | Small | Usual | Ten times | MCP, small | MCP, ten times | MB |\n"
        "|---|---|---|---|---|---|---|---|---|\n");
    for (const Workload& workload : workloads()) {
        if (chosen.empty() || std::ranges::count(chosen, workload.name) > 0) print_row(workload, scratch.path());
    }
}

}  // namespace
}  // namespace asctune

int main(int argc, char** argv) try {
    asctune::print_table({argv + 1, argv + argc});
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return EXIT_FAILURE;
}
