#include "src/support/csv.h"

#include <csv.h>

#include <algorithm>
#include <span>

#include "src/support/error.h"

namespace asctune {
namespace {

constexpr size_t kMostColumns = 16384;  // As in Excel.
constexpr size_t kHeaderWithinBytes = 1 << 16;

struct Parsed {
    std::vector<CsvRow> rows;
    CsvRow open;
    size_t line = 1;
    bool quotes_are_closed = true;
};

Parsed parse(std::string_view text, char separator) {
    const auto on_cell = [](void* bytes, size_t size, void* state) {
        auto& parsed = *static_cast<Parsed*>(state);
        if (parsed.open.cells.empty()) parsed.open.line = parsed.line;
        if (parsed.open.cells.size() > kMostColumns) return;
        parsed.open.cells.push_back(trim({static_cast<const char*>(bytes), size}));
    };
    const auto on_row = [](int, void* state) {
        auto& parsed = *static_cast<Parsed*>(state);
        if (parsed.open.cells.size() > kMostColumns || !std::ranges::all_of(parsed.open.cells, &std::string::empty))
            parsed.rows.push_back(parsed.open);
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
    // Strict only now: a stray quote within a cell is harmless, but an open one has swallowed the rows below it.
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    parsed.quotes_are_closed = csv_fini(&parser, on_cell, on_row, &parsed) == 0;
    csv_free(&parser);
    return parsed;
}

std::vector<CsvRow> whole_rows(std::string_view text, char separator, const fs::path& path) {
    Parsed parsed = parse(text, separator);
    if (!parsed.quotes_are_closed) {
        throw InputError("{}:{}: a quote is not closed, or the file is truncated; within a cell, write \" as \"\"",
                         path.string(), parsed.open.cells.empty() ? parsed.line : parsed.open.line);
    }
    for (const CsvRow& row : parsed.rows) {
        if (row.cells.size() > kMostColumns)
            throw InputError("{}:{}: a table is limited to {} columns", path.string(), row.line, kMostColumns);
    }
    return std::move(parsed.rows);
}

/// A cell beyond the header means that those before it may have slipped into other columns.
void require_within_header(const CsvTable& table, char separator) {
    for (const CsvRow& row : table.rows) {
        const auto beyond = std::span(row.cells).subspan(std::min(row.cells.size(), table.header.size()));
        if (std::ranges::all_of(beyond, &std::string::empty)) continue;
        throw InputError(
            "{}:{}: this row has {} cells, but the header has {}; put a cell that holds `{}` in double quotes",
            table.path.string(), row.line, row.cells.size(), table.header.size(), separator);
    }
}

std::string read_text(const fs::path& path, size_t most_bytes) {
    std::string text = read_bounded(path, most_bytes);
    if (trim(text.substr(0, kHeaderWithinBytes)).empty()) throw InputError("{}: the file is empty", path.string());
    if (text.find('\0') != std::string::npos) {
        throw InputError("{}: a binary or UTF-16 file, where CSV was expected; save it as \"CSV UTF-8\"",
                         path.string());
    }
    require_utf8(text, path);
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
    return text;
}

}  // namespace

std::string column_key(std::string_view name) {
    std::string key = replace_all(replace_all(lower(name), "（", "("), "）", ")");
    std::erase_if(key, [](char c) { return c == ' ' || c == '_' || c == '-'; });
    return key;
}

std::optional<size_t> CsvTable::column(const Strings& names) const {
    for (const std::string& name : names) {
        const auto found = std::ranges::find(header, column_key(name), column_key);
        if (found == header.end()) continue;
        if (std::ranges::count(header, column_key(name), column_key) > 1)
            throw InputError("{}: two columns are named {}; remove one", path.string(), name);
        return found - header.begin();
    }
    return std::nullopt;
}

CsvTable read_csv(const fs::path& path, const Strings& key_columns, size_t most_bytes) {
    const std::string text = read_text(path, most_bytes);
    const auto is_header = [&](const CsvRow& row) {
        return CsvTable{.path = path, .header = row.cells}.column(key_columns).has_value();
    };
    for (const char separator : {',', ';', '\t', '|'}) {
        const Parsed start = parse(std::string_view(text).substr(0, kHeaderWithinBytes), separator);
        if (std::ranges::none_of(start.rows, is_header)) continue;
        CsvTable table{.path = path, .rows = whole_rows(text, separator, path)};
        const auto header = std::ranges::find_if(table.rows, is_header);
        if (header == table.rows.end()) continue;  // What looked like one was a row cut short.
        table.header = header->cells;
        table.rows.erase(table.rows.begin(), header + 1);
        // Comment lines, and the header again where files were joined.
        std::erase_if(table.rows,
                      [&](const CsvRow& row) { return row.cells == table.header || row.cells[0].starts_with("# "); });
        require_within_header(table, separator);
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
