// A document as text for a terminal.
#include <algorithm>

#include "src/support/document/document.h"
#include "src/support/encoding.h"

namespace asctune {
namespace {

/// Users' text must not steer the terminal.
std::string without_controls(std::string text) {
    std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; }, ' ');
    return text;
}

struct Renderer {
    std::string operator()(const Heading& heading) const { return "\n" + heading.text + "\n"; }
    std::string operator()(const Paragraph& paragraph) const {
        return (paragraph.label.empty() ? "" : paragraph.label + ": ") + paragraph.text + "\n";
    }
    std::string operator()(const Bullets& bullets) const {
        return bullets.items.empty() ? "" : "  - " + join(bullets.items, "\n  - ") + "\n";
    }
    std::string operator()(const Table& table) const {
        std::vector<Strings> rows = table.rows;
        rows.insert(rows.begin(), table.header);
        // fmt counts a Chinese character as two columns, so the padding that it adds gives a cell's width.
        const auto width_of = [](const std::string& cell) {
            const size_t most = 2 * cell.size();
            return most - (fmt::formatted_size("{:<{}}", cell, most) - cell.size());
        };
        std::vector<size_t> widths(table.header.size());
        for (const Strings& row : rows) {
            for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
        }
        std::string text;
        for (const Strings& row : rows) {
            std::string line;
            for (size_t i = 0; i < row.size(); ++i) line += fmt::format("{:<{}}  ", row[i], widths[i]);
            text += "  " + line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
        }
        return text;
    }
    std::string operator()(const Code& code) const { return trim(code.text) + "\n"; }
    std::string operator()(const Figure& /*figure*/) const { return ""; }
};

}  // namespace

std::string to_terminal(const Document& document) {
    std::string text;
    for (const Block& block : document.blocks()) text += std::visit(Renderer{}, block);
    return without_controls(as_utf8(text));
}

}  // namespace asctune
