#include "src/report/document.h"

namespace asctune {

void Document::table(const std::vector<Phrase>& header, std::vector<Strings> rows) {
    if (rows.empty()) return;
    Table table{.rows = std::move(rows)};
    for (const Phrase& title : header) table.header.push_back(tr(title));
    add(std::move(table));
}

}  // namespace asctune
