// A document as Markdown.
#include "src/support/document/document.h"
#include "src/support/encoding.h"

namespace asctune {
namespace {

/// Escapes only what would take effect, since people also read the file as it is.
std::string escape(std::string_view text) {
    const auto in_word = [&](size_t at) {
        return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
    };
    std::string escaped;
    for (size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        const bool is_markup = contains("\\`*|~$", {&c, 1}) || (c == '_' && !(in_word(i - 1) && in_word(i + 1))) ||
                               (c == '(' && i > 0 && text[i - 1] == ']') || (i == 0 && contains("#>", {&c, 1}));
        if (c == '<' || c == '&') {
            escaped += c == '<' ? "&lt;" : "&amp;";
            continue;
        }
        if (is_markup) escaped += '\\';
        escaped += c == '\n' || c == '\r' ? ' ' : c;
    }
    return escaped;
}

std::string row_of(Strings cells) {
    for (std::string& cell : cells) cell = escape(cell);
    return "| " + join(cells, " | ") + " |\n";
}

struct Renderer {
    std::string operator()(const Heading& heading) const {
        return fmt::format("{} {}\n\n", std::string(heading.level, '#'), escape(heading.text));
    }
    std::string operator()(const Paragraph& paragraph) const {
        return (paragraph.label.empty() ? "" : "**" + escape(paragraph.label) + "**: ") + escape(paragraph.text) +
               "\n\n";
    }
    std::string operator()(const Bullets& bullets) const {
        std::string text;
        for (const std::string& item : bullets.items) text += "- " + escape(item) + "\n";
        return text.empty() ? "" : text + "\n";
    }
    std::string operator()(const Table& table) const {
        std::string text = row_of(table.header) + row_of(Strings(table.header.size(), "---"));
        for (const Strings& row : table.rows) text += row_of(row);
        return text + "\n";
    }
    std::string operator()(const Code& code) const {
        std::string fence = "```";
        while (contains(code.text, fence)) fence += '`';
        return fmt::format("{0}{1}\n{2}{3}{0}\n\n", fence, code.language, code.text,
                           code.text.ends_with('\n') ? "" : "\n");
    }
    std::string operator()(const Figure& /*figure*/) const { return ""; }
};

}  // namespace

std::string to_markdown(const Document& document) {
    std::string text;
    for (const Block& block : document.blocks()) text += std::visit(Renderer{}, block);
    return as_utf8(trim(text)) + "\n";
}

}  // namespace asctune
