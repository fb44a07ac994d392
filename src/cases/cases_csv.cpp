#include "src/cases/cases_csv.h"

#include <yaml-cpp/yaml.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "src/support/csv.h"
#include "src/support/error.h"

namespace asctune {
namespace {

/// Where an input stands in the nested lists of its row: its argument, and its place in a tensor list.
struct Position {
    size_t argument = 0;
    size_t member = 0;
};

bool is_null(const YAML::Node& node) {
    return node.IsNull() || (node.IsScalar() && (node.Scalar() == "None" || node.Scalar() == "null"));
}

/// YAML's flow style takes JSON and Python literals alike.
YAML::Node parse_cell(std::string text) {
    if (text.find_first_of("&*") != std::string::npos) throw InputError("write the value out, without * or &");
    for (const auto& [from, to] :
         {std::pair{"“", "\""}, {"”", "\""}, {"，", ","}, {"−", "-"}, {"(", "["}, {")", "]"}}) {
        text = replace_all(text, from, to);
    }
    try {
        return YAML::Load(text);
    } catch (const YAML::Exception& error) {
        throw InputError("not valid JSON ({})", error.msg);
    }
}

std::optional<double> number_in(const YAML::Node& node) {
    if (!node.IsScalar()) return std::nullopt;
    return parse_number(replace_all(replace_all(lower(node.Scalar()), ".inf", "inf"), ".nan", "nan"));
}

bool is_flat(const YAML::Node& node) {
    return node.IsSequence() && std::all_of(node.begin(), node.end(),
                                            [](const YAML::Node& item) { return item.IsScalar() && !is_null(item); });
}

Shape parse_shape(const YAML::Node& node) {
    if (!is_flat(node)) throw InputError("expected one list of sizes for each input, such as [[64, 128], [128]]");
    Shape shape;
    double elements = 1;
    for (const YAML::Node& item : node) {
        const double size = number_in(item).value_or(-1);
        if (size < 0 || size != std::floor(size)) throw InputError("\"{}\" is not a size", item.Scalar());
        elements *= std::max(size, 1.0);
        if (elements > kMostCaseBytes) throw InputError("a case's inputs are limited to {} GB", kMostCaseBytes >> 30);
        shape.push_back(static_cast<int64_t>(size));
    }
    return shape;
}

std::vector<Position> parse_inputs(const YAML::Node& node, std::vector<TensorSpec>& inputs) {
    if (!node.IsSequence() || is_flat(node)) {
        inputs.push_back({.shape = parse_shape(node)});
        return {Position{}};
    }
    std::vector<Position> positions;
    for (size_t argument = 0; argument < node.size(); ++argument) {
        const YAML::Node item = node[argument];
        const bool is_list = item.IsSequence() && !is_flat(item);
        for (size_t member = 0; member < (is_list ? item.size() : 1); ++member) {
            const YAML::Node shape = is_list ? item[member] : item;
            inputs.push_back({.shape = is_null(shape) ? Shape{} : parse_shape(shape),
                              .present = !is_null(shape),
                              .list = is_list ? static_cast<int>(argument) : -1});
            positions.push_back({argument, member});
        }
    }
    return positions;
}

/// The entry for one input. The last entry of a list repeats, and a leaf stands for all inputs below it.
template <typename IsLeaf>
YAML::Node entry_at(const YAML::Node& node, Position position, IsLeaf is_leaf) {
    const auto descend = [&](const YAML::Node& list, size_t index) {
        return !list.IsSequence() || list.size() == 0 || is_leaf(list) ? list : list[std::min(index, list.size() - 1)];
    };
    return descend(descend(node, position.argument), position.member);
}

DType dtype_at(const YAML::Node& node, Position position) {
    const YAML::Node entry = entry_at(node, position, [](const YAML::Node&) { return false; });
    const auto dtype = entry.IsScalar() ? parse_dtype(entry.Scalar()) : std::nullopt;
    if (!dtype) throw InputError("expected float16, bfloat16, float32, float64, bool or an integer type such as int32");
    return *dtype;
}

ValueRange range_at(const YAML::Node& node, Position position, DType dtype) {
    const YAML::Node entry = entry_at(node, position, is_flat);
    if (is_null(entry) || (entry.IsSequence() && entry.size() == 0)) return {0, is_float(dtype) ? 1.0 : 100.0};
    const bool is_pair = entry.IsSequence() && entry.size() == 2;
    const auto low = is_pair ? number_in(entry[0]) : std::nullopt;
    const auto high = is_pair ? number_in(entry[1]) : std::nullopt;
    if (!low || !high) throw InputError("expected [low, high], or one such pair for each input");
    if (*low > *high) throw InputError("the low end {} is above the high end {}", *low, *high);
    return {*low, *high};
}

Attribute parse_attribute(const YAML::Node& node) {
    if (node.IsMap()) throw InputError("an attribute is a number, a text, true, false, null or a list");
    if (is_null(node)) return {"none", "null"};
    if (node.IsSequence()) {
        Strings arguments;
        Strings items;
        for (const YAML::Node& item : node) {
            const Attribute attribute = parse_attribute(item);
            arguments.push_back(attribute.argument);
            items.push_back(attribute.json);
        }
        return {join(arguments, ","), "[" + join(items, ",") + "]"};
    }
    const std::string& text = node.Scalar();
    if (lower(text) == "true" || lower(text) == "false") return {lower(text), lower(text)};
    const auto number = number_in(node);
    if (!number) return {text, nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)};
    if (std::isnan(*number)) return {"nan", "NaN"};
    if (std::isinf(*number)) return *number > 0 ? Attribute{"inf", "Infinity"} : Attribute{"-inf", "-Infinity"};
    return {text, nlohmann::json::accept(text) ? text : fmt::format("{}", *number)};
}

class RowReader {
public:
    RowReader(const CsvTable& table, const CsvRow& row) : table_(table), row_(row) {}

    [[nodiscard]] std::string text(const Strings& names) const {
        const auto column = table_.column(names);
        return column && *column < row_.cells.size() ? row_.cells[*column] : "";
    }

    /// Hands the cell to `use`, and adds its place to any complaint.
    template <typename Use>
    void parse(const Strings& names, Use use) const {
        constexpr size_t kShown = 120;
        try {
            use(parse_cell(text(names)));
        } catch (const InputError& error) {
            throw InputError("{}:{}: row {}, column {}: {}; found `{}`", table_.path.string(), row_.line, row_.line,
                             names.front(), error.what(), text(names).substr(0, kShown));
        }
    }

private:
    const CsvTable& table_;
    const CsvRow& row_;
};

const Strings& shape_columns() {
    static const Strings kNames = {"input_shape", "input_shapes", "shape", "shapes"};
    return kNames;
}

Case parse_case(const RowReader& row) {
    Case result{.id = row.text({"case_id", "id", "case"}), .note = row.text({"note", "notes"})};
    std::vector<Position> positions;
    row.parse(shape_columns(), [&](const YAML::Node& node) { positions = parse_inputs(node, result.inputs); });
    row.parse({"dtype", "dtypes"}, [&](const YAML::Node& node) {
        for (size_t i = 0; i < positions.size(); ++i) {
            if (result.inputs[i].present) result.inputs[i].dtype = dtype_at(node, positions[i]);
        }
        if (result.input_bytes() > kMostCaseBytes) {
            throw InputError("a case's inputs are limited to {} GB", kMostCaseBytes >> 30);
        }
    });
    row.parse({"value_range", "value_ranges", "range"}, [&](const YAML::Node& node) {
        for (size_t i = 0; i < positions.size(); ++i) {
            result.inputs[i].range = range_at(node, positions[i], result.inputs[i].dtype);
        }
    });
    row.parse({"attrs", "attributes"}, [&](const YAML::Node& node) {
        if (is_null(node)) return;
        if (!node.IsMap()) throw InputError("expected names and values, such as {{\"scale\": 1.5}}");
        for (const auto& entry : node) result.attributes[entry.first.Scalar()] = parse_attribute(entry.second);
    });
    return result;
}

}  // namespace

std::vector<Case> read_cases(const fs::path& path) {
    constexpr size_t kMostCases = 10000;
    const CsvTable table = read_csv(path, shape_columns());
    if (table.rows.empty()) throw InputError("{}: no cases below the header", path.string());
    if (table.rows.size() > kMostCases) throw InputError("{}: more than {} cases; split it", path.string(), kMostCases);
    std::vector<Case> cases;
    std::set<std::string> ids;
    for (const CsvRow& row : table.rows) {
        Case& added = cases.emplace_back(parse_case(RowReader(table, row)));
        // A spreadsheet may save the id 1 as 1.0.
        if (added.id.ends_with(".0") && parse_number(added.id)) added.id.resize(added.id.size() - 2);
        if (added.id.empty()) added.id = std::to_string(cases.size());
        if (!ids.insert(added.id).second) {
            throw InputError("{0}:{1}: row {1}, column case_id: `{2}` is already taken; give each case its own id",
                             path.string(), row.line, added.id);
        }
    }
    return cases;
}

}  // namespace asctune
