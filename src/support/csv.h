// CSV tables as people and tools save them, with columns found by name.
#pragma once

#include <optional>

#include "src/support/input_text.h"
#include "src/support/text.h"

namespace asctune {

/// A name in lower case, without spaces, underscores and dashes.
std::string column_key(std::string_view name);

struct CsvRow {
    size_t line = 0;
    Strings cells;  ///< Trimmed.
};

struct CsvTable {
    fs::path path;
    Strings header;
    std::vector<CsvRow> rows;  ///< Without the empty ones.

    /// The first of `names` that is a column, by its column_key.
    /// Throws InputError if two columns have that name.
    [[nodiscard]] std::optional<size_t> column(const Strings& names) const;
};

/// The header is the first row that has one of `key_columns`, under commas, semicolons, tabs or bars.
/// Throws InputError if there is none, if a quote is not closed, or if a row is wider than the header.
CsvTable read_csv(const fs::path& path, const Strings& key_columns, size_t most_bytes = kMostDataBytes);

/// One line of a CSV file. A cell that a spreadsheet would run as a formula is kept as text.
std::string csv_line(const Strings& cells);

}  // namespace asctune
