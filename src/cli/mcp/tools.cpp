#include "src/cli/mcp/tools.h"

#include "npu/chips/chip.h"
#include "src/support/error.h"

namespace asctune {
namespace {

enum class Type : uint8_t { string, integer, number, boolean, array };

struct Parameter {
    const char* name;
    Type type;
    const char* flag;  ///< Null for an operand.
    const char* description;
};
using Parameters = std::vector<Parameter>;

struct Tool {
    const char* name;
    const char* description;
    Parameters parameters;
    bool needs_operand = true;
    bool only_reads = false;
};

Parameters operator+(Parameters a, const Parameters& b) {
    a.insert(a.end(), b.begin(), b.end());
    return a;
}

const std::vector<Tool>& tools() {
    using enum Type;
    static const std::string kChips = join(npu::chip_names(), ", ") + " or a chip file (default: the first)";
    static const Parameter kChip = {"soc", string, "--soc", kChips.c_str()};
    static const Parameter kTask = {"task", string, "--task", "The folder of the CANN-Bench task to score on"};
    static const Parameter kBaselines = {"baselines", string, "--baselines", "The task's metadata/CHIP.json"};
    static const Parameters kProgram = {
        {"path", string, nullptr, "The project's folder, or the file or folder named above"},
        kChip,
        {"on", string, "--on", "virtual or board (default: a card if there is one)"},
        {"defines", array, "-D", "Macros, as NAME=VALUE"},
        {"timeout", number, "--timeout", "Seconds for one run of the program"}};
    static const Parameters kCases =
        kProgram + Parameters{{"cases", string, "--cases", "The cases (default: cases.csv)"},
                              {"out", string, "--out", "Where results go (default: beside path)"}};
    static const Parameters kSearch =
        kCases + Parameters{{"budget", integer, "--budget", "The most candidates to build"},
                            {"time_limit", number, "--time-limit", "Seconds for the search"}};
    static const std::vector<Tool> kTools = {
        {"run", "Build, run, check and profile one Ascend C program: a source file or a folder.",
         kProgram + Parameters{{"args", array, "--", "The program's arguments"}}},
        {"verify", "Check precision and faults (races, bounds, deadlocks) on every case of a project.", kCases},
        {"profile", "Time every case of a project and find its bound. time_source says if times are predicted.",
         kCases},
        {"analyze", "Bottlenecks and plans for a project, or bottlenecks in msprof output or CAModel dumps.", kSearch},
        {"tune", "Search for a faster version and verify it. The project is not changed; best_dir is under out.",
         kSearch + Parameters{{"goal", number, "--goal", "A speed-up at which to stop"}, kTask, kBaselines}},
        {"score",
         "Score a project, or the output of tune, on a CANN-Bench task. From modelled times it is an estimate.",
         kCases + Parameters{kTask, kBaselines}},
        {"whitebox", "Generate and run tests for every path of a registered operator's tiling function.",
         kCases + Parameters{{"from", string, "--from", "A folder of S2 files to map, in place of the search"},
                             {"high_budget", number, "--high-budget", "Millions of elements for the high set"}}},
        {"round",
         "Judge the project as it now stands as the next guarded round. The first is the baseline. Give one of "
         "hypothesis, status, rollback and export.",
         kCases + Parameters{{"hypothesis", string, "--hypothesis", "The one idea that this round tests"},
                             {"scan", string, "--scan", "Values of one constant to try, as NAME=1,2,4"},
                             {"bottleneck", string, "--bottleneck", "The class that the round aims at"},
                             {"expect", string, "--expect", "What should change"},
                             {"risk", string, "--risk", "What could go wrong"},
                             {"ordering_proof", string, "--ordering-proof",
                              "Why a removed barrier, wait or flag is not needed"},
                             {"related", string, "--related", "How changes in several places serve the one hypothesis"},
                             {"status", boolean, "--status", "List the rounds so far"},
                             {"rollback", string, "--rollback", "Return the project to this round, or to `best`"},
                             {"export", string, "--export", "A new folder for the best round's project"}}},
        {"mc2", "Start, review, show the gates of, or tune a fused communication and matmul operator on several cards.",
         Parameters{{"action", string, nullptr, "new, review, status or scan"}} + kProgram +
             Parameters{{"operator", string, "--operator",
                         "For new: all_to_all_matmul (default), all_gather_matmul, matmul_reduce_scatter or "
                         "matmul_all_reduce"},
                        {"ranks", integer, "--ranks", "The number of cards, from 2 to 8"},
                        {"shape", string, "--shape", "For review and scan, as M,K,N"},
                        {"tile_counts", string, "--tile-counts", "For scan, such as 2,4,8"}}},
        {"shelf",
         "List the tuned kernel templates, or give one with its source.",
         {{"name", string, nullptr, "A template (default: list them all)"}},
         false,
         true},
        {"api",
         "Signatures of an Ascend C, C API or CCE call, with its types and limits on each chip.",
         {{"name", string, nullptr, "Such as Exp, Reg::Add, Cast or vexpdif"}, kChip},
         true,
         true},
    };
    return kTools;
}

const char* name_of(Type type) {
    return std::array{"string", "integer", "number", "boolean", "array"}.at(static_cast<size_t>(type));
}

bool fits(const Json& value, Type type) {
    const auto is_text = [](const Json& item) {
        return item.is_string() && !contains(item.get<std::string>(), {"\0", 1});
    };
    if (type == Type::array) return value.is_array() && std::all_of(value.begin(), value.end(), is_text);
    if (type == Type::string) return is_text(value);
    return type == Type::boolean   ? value.is_boolean()
           : type == Type::integer ? value.is_number_integer()
                                   : value.is_number();
}

Strings required_of(const Tool& tool) {
    Strings names;
    for (const Parameter& parameter : tool.parameters) {
        if (tool.needs_operand && parameter.flag == nullptr) names.emplace_back(parameter.name);
    }
    return names;
}

Json schema_of(const Tool& tool) {
    Json schema = {{"type", "object"}, {"additionalProperties", false}};
    for (const Parameter& parameter : tool.parameters) {
        Json& property = schema["properties"][parameter.name];
        property = {{"type", name_of(parameter.type)}, {"description", parameter.description}};
        if (parameter.type == Type::array) property["items"] = {{"type", "string"}};
    }
    if (tool.needs_operand) schema["required"] = required_of(tool);
    return schema;
}

/// A value is joined to its flag, so that no text can pass for an option.
void add_words(const Parameter& parameter, const Json& value, Strings& words) {
    const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
    if (parameter.flag == nullptr) {
        words.push_back(text.starts_with('-') ? "./" + text : text);
    } else if (parameter.type == Type::boolean) {
        if (value == true) words.emplace_back(parameter.flag);
    } else if (parameter.type == Type::array) {
        for (const std::string item : value) words.push_back(parameter.flag + item);
    } else if (!text.empty()) {
        words.push_back(fmt::format("{}={}", parameter.flag, text));
    }
}

/// The first `count` items, or the last. A failed case must not be among those that go.
Json chosen_items(const Json& list, size_t count, bool from_end) {
    std::vector<const Json*> items;
    for (const Json& item : list) items.push_back(&item);
    std::ranges::stable_partition(
        items, [](const Json* item) { return item->contains("failure") && item->at("failure") != "none"; });
    Json chosen = Json::array();
    for (const Json* item : std::span(items).subspan(from_end ? items.size() - count : 0, count))
        chosen.push_back(*item);
    return chosen;
}

}  // namespace

Json tools_json() {
    Json list = Json::array();
    for (const Tool& tool : tools()) {
        list.push_back({{"name", tool.name},
                        {"description", tool.description},
                        {"inputSchema", schema_of(tool)},
                        {"annotations", {{"readOnlyHint", tool.only_reads}}}});
    }
    return list;
}

bool is_tool(const std::string& name) { return std::ranges::count(tools(), name, &Tool::name) > 0; }

Strings command_for(const std::string& tool, const Json& arguments, const fs::path& json_file) {
    const Tool& spec = *std::ranges::find(tools(), tool, &Tool::name);
    if (!arguments.is_object()) throw InputError("the arguments must be an object");
    for (const std::string& operand : required_of(spec)) {
        if (!arguments.contains(operand)) throw InputError("{} needs `{}`", tool, operand);
    }
    Strings words = {tool, "--lang=en", "--json=" + json_file.string()};
    Strings last = {"--"};
    for (const auto& [name, value] : arguments.items()) {
        if (std::ranges::count(spec.parameters, name, &Parameter::name) == 0)
            throw InputError("{} has no argument `{}`", tool, name);
    }
    // Operands must come in the table's order.
    for (const Parameter& parameter : spec.parameters) {
        const Json value = arguments.value(parameter.name, Json());
        if (value.is_null()) continue;
        if (!fits(value, parameter.type))
            throw InputError("`{}` must be of type {}", parameter.name, name_of(parameter.type));
        if (parameter.flag != nullptr && parameter.flag == last.front()) {
            last.insert(last.end(), value.begin(), value.end());
        } else {
            add_words(parameter, value, words);
        }
    }
    words.insert(words.end(), last.begin(), last.end());
    return words;
}

Json compact(const Json& json) {
    constexpr size_t kMostItems = 24;
    constexpr size_t kMostSteps = 4;
    static const std::set<std::string> kBulky = {"core_us",          "lines",      "spans",    "attempts",
                                                 "probes",           "buffers",    "counters", "pipe_share",
                                                 "vector_functions", "by_mnemonic"};
    if (json.is_number_float()) return parse_number(fmt::format("{:.5g}", json.get<double>())).value_or(0);
    if (!json.is_structured()) return json;
    Json result = json.is_array() ? Json::array() : Json::object();
    for (const auto& [key, value] : json.items()) {
        if (json.is_array()) {
            result.push_back(compact(value));
            continue;
        }
        const bool tells_by_being_empty = key == "findings" || key == "reasons";
        if (kBulky.contains(key) || (!tells_by_being_empty && (value.empty() || value == ""))) continue;
        const size_t most = key == "critical_path" || key.ends_with("bottlenecks") ? kMostSteps : kMostItems;
        const bool is_cut = value.is_array() && value.size() > most;
        result[key] = is_cut ? compact(chosen_items(value, most, key == "rounds")) : compact(value);
        if (is_cut) result[key + "_omitted"] = value.size() - most;
    }
    return result;
}

}  // namespace asctune
