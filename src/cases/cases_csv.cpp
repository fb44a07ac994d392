#include "src/cases/cases_csv.h"

#include "src/cases/case_fields.h"
#include "src/cases/cases_yaml.h"
#include "src/support/csv.h"
#include "src/support/error.h"

namespace asctune {
namespace {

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

class RowReader final : public CaseFields {
public:
    RowReader(const CsvTable& table, const CsvRow& row) : table_(table), row_(row) {}

    [[nodiscard]] std::string text(const Strings& names) const override {
        const auto column = table_.column(names);
        return column && *column < row_.cells.size() ? row_.cells[*column] : "";
    }

    void parse(const Strings& names, const std::function<void(const YAML::Node&)>& use) const override {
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

}  // namespace

std::vector<Case> read_cases(const fs::path& path, const std::vector<std::string>& input_names) {
    if (path.extension() == ".yaml" || path.extension() == ".yml") return read_cases_yaml(path, input_names);
    const CsvTable table = read_csv(path, shape_columns());
    if (table.rows.empty()) throw InputError("{}: no cases below the header", path.string());
    if (table.rows.size() > kMostCases) throw InputError("{}: more than {} cases; split it", path.string(), kMostCases);
    std::vector<Case> cases;
    for (const CsvRow& row : table.rows) {
        if (!add_case(cases, parse_case(RowReader(table, row), input_names))) {
            throw InputError("{0}:{1}: row {1}, column case_id: `{2}` is already taken; give each case its own id",
                             path.string(), row.line, cases.back().id);
        }
    }
    return cases;
}

}  // namespace asctune
