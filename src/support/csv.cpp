#include "src/support/csv.h"

#include <csv.h>

#include <algorithm>

#include "src/support/error.h"

namespace asctune {
namespace {

constexpr uintmax_t kMostBytes = uintmax_t{512} << 20;
constexpr size_t kHeaderWithinBytes = 1 << 16;

std::string column_key(std::string_view name) {
    std::string key = lower(name);
    std::erase_if(key, [](char c) { return c == ' ' || c == '_' || c == '-'; });
    return key;
}

struct Parsed {
    std::vector<CsvRow> rows;
    CsvRow open;
    size_t line = 1;
};

std::vector<CsvRow> parse(std::string_view text, char separator) {
    const auto on_cell = [](void* bytes, size_t size, void* state) {
        auto& parsed = *static_cast<Parsed*>(state);
        if (parsed.open.cells.empty()) parsed.open.line = parsed.line;
        parsed.open.cells.push_back(trim({static_cast<const char*>(bytes), size}));
    };
    const auto on_row = [](int, void* state) {
        auto& parsed = *static_cast<Parsed*>(state);
        if (!std::ranges::all_of(parsed.open.cells, &std::string::empty)) parsed.rows.push_back(parsed.open);
        parsed.open.cells.clear();
    };
    csv_parser parser{};
    csv_init(&parser, 0);
    csv_set_delim(&parser, separator);
    csv_set_space_func(&parser, [](unsigned char c) -> int { return c == ' ' ? 1 : 0; });
    Parsed parsed;
    for (; !text.empty(); ++parsed.line) {
        const size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
        csv_parse(&parser, text.data(), length, on_cell, on_row, &parsed);
        text.remove_prefix(length);
    }
    --parsed.line;
    csv_fini(&parser, on_cell, on_row, &parsed);
    csv_free(&parser);
    return std::move(parsed.rows);
}

std::string read_text(const fs::path& path) {
    if (fs::is_regular_file(path) && fs::file_size(path) > kMostBytes) {
        throw InputError("{}: larger than {} MB; keep only the rows that you need", path.string(), kMostBytes >> 20);
    }
    std::string text = read_file(path);
    if (trim(text.substr(0, kHeaderWithinBytes)).empty()) throw InputError("{}: the file is empty", path.string());
    if (text.find('\0') != std::string::npos) {
        throw InputError("{}: a binary or UTF-16 file, where CSV was expected; save it as \"CSV UTF-8\"",
                         path.string());
    }
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
    return text;
}

}  // namespace

std::optional<size_t> CsvTable::column(const Strings& names) const {
    for (const std::string& name : names) {
        const auto found = std::ranges::find(header, column_key(name), column_key);
        if (found != header.end()) return found - header.begin();
    }
    return std::nullopt;
}

CsvTable read_csv(const fs::path& path, const Strings& key_columns) {
    const std::string text = read_text(path);
    const auto is_header = [&](const CsvRow& row) {
        return CsvTable{.header = row.cells}.column(key_columns).has_value();
    };
    for (const char separator : {',', ';', '\t', '|'}) {
        if (std::ranges::none_of(parse(std::string_view(text).substr(0, kHeaderWithinBytes), separator), is_header)) {
            continue;
        }
        CsvTable table{.path = path, .rows = parse(text, separator)};
        const auto header = std::ranges::find_if(table.rows, is_header);
        table.header = header->cells;
        table.rows.erase(table.rows.begin(), header + 1);
        // Comment lines, and the header again where files were joined.
        std::erase_if(table.rows,
                      [&](const CsvRow& row) { return row.cells == table.header || row.cells[0].starts_with("# "); });
        while (table.header.back().empty()) table.header.pop_back();
        return table;
    }
    throw InputError("{}: no header row with a column named {}", path.string(), join(key_columns, " or "));
}

std::string csv_line(const Strings& cells) {
    Strings quoted;
    for (std::string cell : cells) {
        if (cell.find_first_of("=+-@\t\r") == 0 && !parse_number(cell)) cell.insert(0, "'");
        if (cell.find_first_of(",;\"\r\n") == std::string::npos) {
            quoted.push_back(cell);
            continue;
        }
        std::string& field = quoted.emplace_back(csv_write(nullptr, 0, cell.data(), cell.size()), '\0');
        csv_write(field.data(), field.size(), cell.data(), cell.size());
    }
    return join(quoted, ",") + "\n";
}

}  // namespace asctune
