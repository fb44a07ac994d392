#include "src/support/document/document.h"

namespace asctune {

void Document::open(const Phrase& title, const std::string& name, bool ok, const Phrase& stage, const Phrase& summary) {
    add(Heading{1, fmt::format("{}: {}", tr(title), name)});
    field({"Status", "状态"}, ok ? Phrase{"✅ done", "✅完成"} : Phrase{"❌ failed", "❌失败"});
    field({"Stage", "阶段"}, stage);
    field({"Summary", "摘要"}, summary);
    field({"Details", "详细内容"}, {"see below", "见下文"});
}

void Document::table(const std::vector<Phrase>& header, std::vector<Strings> rows) {
    if (rows.empty()) return;
    Table table{.rows = std::move(rows)};
    for (const Phrase& title : header) table.header.push_back(tr(title));
    add(std::move(table));
}

}  // namespace asctune
