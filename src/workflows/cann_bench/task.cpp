#include "src/workflows/cann_bench/task.h"

#include <nlohmann/json.hpp>
#include <regex>

#include "src/optimise/generate/trace/trace.h"
#include "src/project/cases/case_fields.h"
#include "src/project/cases/cases_csv.h"
#include "src/support/embedded.h"
#include "src/support/error.h"
#include "src/support/yaml.h"

namespace asctune {
namespace {

/// What stands between the first parentheses, split at the commas outside all brackets and quotes.
Strings arguments_of(const std::string& schema) {
    Strings parts(1);
    int depth = 0;
    bool in_text = false;
    for (const char letter : schema.substr(schema.find('(') + 1)) {
        in_text = in_text != (letter == '"' || letter == '\'');
        if (!in_text) depth += (contains("([", {&letter, 1}) ? 1 : 0) - (contains(")]", {&letter, 1}) ? 1 : 0);
        if (depth < 0) return parts;
        if (letter == ',' && depth == 0 && !in_text) {
            parts.emplace_back();
        } else {
            parts.back() += letter;
        }
    }
    throw InputError("a parenthesis is not closed");
}

/// Tasks spell types in many ways: `Int`, `int64_t`, `ListInt`, `list[int]`, `int[]?`...
Parameter parameter_of(const std::string& name, const std::string& spelling) {
    static const std::vector<std::pair<const char*, const char*>> kTypes = {
        {"tensor", "Tensor"}, {"bool", "bool"},      {"str", "str"},      {"float", "float"},
        {"double", "float"},  {"scalartype", "int"}, {"scalar", "float"}, {"int", "int"}};
    const std::string text = lower(spelling);
    const auto type = std::ranges::find_if(kTypes, [&](const auto& entry) { return contains(text, entry.first); });
    return {name, type == kTypes.end() ? "str" : type->second,
            contains(text, "list") || contains(replace_all(text, "optional[", ""), "["),
            contains(text, "?") || contains(text, "optional")};
}

/// A name that has no type in the schema is an input, or has its type under `attrs`.
Parameter untyped_parameter(const std::string& name, const Task& task, const YAML::Node& attributes) {
    if (std::ranges::count(task.inputs, name) > 0) return parameter_of(name, "Tensor");
    for (size_t i = 0; attributes.IsSequence() && i < attributes.size(); ++i) {
        if (member(attributes[i], "name").Scalar() != name) continue;
        Parameter parameter = parameter_of(name, member(attributes[i], "type").Scalar());
        parameter.preset = parse_attribute(member(attributes[i], "default"));
        return parameter;
    }
    throw InputError("`{}` has no type, and is neither among the inputs nor the attrs", name);
}

void parse_schema(Task& task, const YAML::Node& attributes) {
    constexpr size_t kLongest = 4000;
    static const std::regex kHead(R"(^([A-Za-z_]\w*)(\.\w+)?\s*\()");
    static const std::regex kArgument(R"((?:([^=]+) )?([A-Za-z_]\w*) ?(?:=(.*))?)");
    std::smatch match;
    if (task.schema.size() > kLongest || !std::regex_search(task.schema, match, kHead))
        throw InputError("expected a form such as `scale(Tensor x, float factor=1.0) -> Tensor y`");
    task.function = match[1];
    for (const std::string& part : arguments_of(task.schema)) {
        const std::string argument = trim(part);
        if (argument.empty() || argument == "*") continue;
        if (!std::regex_match(argument, match, kArgument)) throw InputError("`{}` is not a type and a name", argument);
        Parameter& added = task.parameters.emplace_back(
            match[1].matched ? parameter_of(match[2], match[1]) : untyped_parameter(match[2], task, attributes));
        if (match[3].matched) added.preset = parse_attribute(parse_yaml_value(match[3]));
        added.is_optional = added.is_optional || (added.preset && added.preset->json == "null");
    }
}

std::vector<TaskOutput> outputs_in(const YAML::Node& list) {
    std::vector<TaskOutput> outputs;
    for (size_t i = 0; list.IsSequence() && i < list.size(); ++i) {
        TaskOutput& output = outputs.emplace_back(TaskOutput{member(list[i], "name").Scalar()});
        output.compared = member(list[i], "compare").as<bool>(true);
        const YAML::Node gather = member(list[i], "index_gather");
        if (!gather.IsMap()) continue;
        for (const auto& entry : gather) output.index_gather[entry.first.Scalar()] = entry.second.Scalar();
    }
    return outputs;
}

std::map<DType, double> thresholds_in(const YAML::Node& node, const fs::path& file) {
    if (!node.IsNull() && !node.IsMap())
        throw InputError("{}: precision_thresholds: expected lines such as `float32: 0.005`", place_in(file, node));
    std::map<DType, double> thresholds;
    for (const auto& entry : node) {
        const double value = parse_number(entry.second.Scalar()).value_or(-1);
        if (!std::isfinite(value) || value < 0) {
            throw InputError("{}: precision_thresholds: {} must be a number of 0 or more", place_in(file, entry.first),
                             entry.first.Scalar());
        }
        if (const auto dtype = parse_dtype(entry.first.Scalar())) thresholds[*dtype] = value;
    }
    return thresholds;
}

fs::path first_file(const fs::path& folder, const Strings& names) {
    const auto found =
        std::ranges::find_if(names, [&](const auto& name) { return fs::is_regular_file(folder / name); });
    return found == names.end() ? fs::path() : folder / *found;
}

}  // namespace

Task read_task(const fs::path& folder) {
    const fs::path file = folder / kProtoFile;
    if (!fs::is_regular_file(file))
        throw InputError("{}: no {}; give the folder of one task, such as tasks/level1/exp", folder.string(),
                         kProtoFile);
    const YAML::Node proto = member(read_yaml(file), "operator");
    Task task{.folder = fs::canonical(folder),
              .name = join(words_in(member(proto, "name").Scalar()), " "),
              .formula = join(words_in(member(proto, "formula").Scalar()), " "),
              .schema = join(words_in(member(proto, "schema").Scalar()), " "),
              .outputs = outputs_in(member(proto, "outputs")),
              .thresholds = thresholds_in(member(proto, "precision_thresholds"), file)};
    if (task.name.empty()) throw InputError("{}: expected `name:` under `operator:`", place_in(file, proto));
    task.function = lower(task.name);
    for (const TaskOutput& input : outputs_in(member(proto, "inputs"))) task.inputs.push_back(input.name);
    try {
        if (!task.schema.empty()) parse_schema(task, member(proto, "attrs"));
    } catch (const std::runtime_error& error) {
        throw InputError("{}: schema: {}", place_in(file, member(proto, "schema")), error.what());
    }
    task.golden = first_file(task.folder, {kGoldenFile});
    // The benchmark itself reads only the YAML file.
    task.cases_file = first_file(task.folder, {"cases.yaml", "cases.csv"});
    task.key = digest(read_file(file) + (task.golden.empty() ? "" : read_file(task.golden)));
    // The golden function can import what lies beside it.
    std::set<fs::path> modules;
    for (const auto& entry :
         fs::recursive_directory_iterator(task.folder, fs::directory_options::skip_permission_denied)) {
        if (entry.path().extension() == ".py" && entry.is_regular_file()) modules.insert(entry.path());
    }
    for (const fs::path& module : modules) task.key = digest(task.key + read_file(module));
    return task;
}

std::vector<Case> Task::read_cases(const fs::path& file) const {
    std::vector<Case> cases = asctune::read_cases(file, inputs);
    for (const Parameter& parameter : parameters) {
        if (parameter.is_tensor()) continue;
        Attribute preset = parameter.preset.value_or(parse_attribute({}));
        preset.is_default = true;
        for (Case& test_case : cases) test_case.attributes.emplace(parameter.name, preset);
    }
    return cases;
}

std::vector<Case> Task::cases() const {
    if (cases_file.empty()) throw InputError("{}: a task needs cases.yaml or cases.csv", folder.string());
    return read_cases(cases_file);
}

std::string Task::relative_path() const { return folder.parent_path().filename() / folder.filename(); }

nlohmann::json task_request(const Task& task) {
    nlohmann::json request = {{"golden", task.golden},
                              {"functions", {task.function, lower(task.name)}},
                              {"inputs", task.inputs},
                              {"outputs", nlohmann::json::array()},
                              {"parameters", nlohmann::json::array()}};
    for (const TaskOutput& output : task.outputs)
        request["outputs"].push_back(
            {{"name", output.name}, {"compared", output.compared}, {"index_gather", output.index_gather}});
    for (const Parameter& parameter : task.parameters)
        request["parameters"].push_back({{"name", parameter.name},
                                         {"type", parameter.type},
                                         {"list", parameter.is_list},
                                         {"optional", parameter.is_optional}});
    return request;
}

void write_python_files(const fs::path& folder) {
    generator::write_tracer_files(folder);
    for (const auto& [path, text] : embedded_files()) {
        if (path.starts_with("src/workflows/cann_bench/python/")) write_file(folder / fs::path(path).filename(), text);
    }
}

}  // namespace asctune
