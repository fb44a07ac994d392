#include "src/project/cases/cases_csv.h"

#include "src/project/cases/case_fields.h"
#include "src/project/cases/cases_yaml.h"
#include "src/project/cases/field_names.h"
#include "src/support/csv.h"
#include "src/support/error.h"
#include "src/support/yaml.h"

namespace asctune {
namespace {

/// Turns Python's tuples and the punctuation of a Chinese keyboard into JSON's. Text in quotes stays as it is.
std::string with_plain_punctuation(std::string_view text) {
    static const std::map<std::string_view, char> kPlain = {
        {"“", '"'},      {"”", '"'}, {"‘", '\''}, {"’", '\''}, {"，", ','}, {"：", ':'}, {"−", '-'},
        {"\u00A0", ' '}, {"(", '['}, {")", ']'},  {"（", '['}, {"）", ']'}, {"【", '['}, {"】", ']'}};
    std::string plain;
    char quote = 0;
    bool quote_is_plain = false;
    while (!text.empty()) {
        const auto other =
            std::ranges::find_if(kPlain, [&](const auto& entry) { return text.starts_with(entry.first); });
        const bool is_replaced = other != kPlain.end() && (quote == 0 || (!quote_is_plain && other->second == quote));
        const char letter = is_replaced ? other->second : text.front();
        const bool is_escaped = plain.ends_with('\\');
        if (quote == 0) quote_is_plain = !is_replaced;
        if (contains("\"'", {&letter, 1}) && !is_escaped && (quote == 0 || quote == letter))
            quote = quote == 0 ? letter : '\0';
        plain += letter;
        text.remove_prefix(is_replaced ? other->first.size() : 1);
    }
    return plain;
}

/// YAML's flow style takes JSON and Python literals alike.
YAML::Node parse_cell(const std::string& text) {
    constexpr size_t kLongest = 64 << 10;
    if (text.size() > kLongest) throw InputError("a cell is limited to {} KB", kLongest >> 10);
    return parse_yaml_value(with_plain_punctuation(text));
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

bool is_yaml(const fs::path& path) {
    const std::string extension = lower(path.extension().string());
    return extension == ".yaml" || extension == ".yml";
}

std::vector<Case> read_cases(const fs::path& path, const std::vector<std::string>& input_names) {
    if (is_yaml(path)) return read_cases_yaml(path, input_names);
    const CsvTable table = read_csv(path, names_of(Field::shape));
    check_field_names(table.header, column_key, path.string());
    if (table.rows.empty()) throw InputError("{}: no cases below the header", path.string());
    if (table.rows.size() > kMostCases) throw InputError("{}: more than {} cases; split it", path.string(), kMostCases);
    CaseList list;
    for (const CsvRow& row : table.rows) {
        if (!list.add(parse_case(RowReader(table, row), input_names))) {
            throw InputError("{0}:{1}: row {1}, column case_id: `{2}` is already taken; give each case its own id",
                             path.string(), row.line, list.cases.back().id);
        }
    }
    return std::move(list.cases);
}

}  // namespace asctune
