// A report's content, apart from its format. All of its text is plain: each format escapes it in its own way.
#pragma once

#include <variant>

#include "src/support/text.h"

namespace asctune {

struct Heading {
    int level = 1;
    std::string text;
};
struct Paragraph {
    std::string label;  ///< May be empty.
    std::string text;
};
struct Bullets {
    Strings items;
};
struct Table {
    Strings header;
    std::vector<Strings> rows;
};
struct Code {
    std::string language;
    std::string text;
};
/// Markup of our own making, which only HTML shows.
struct Figure {
    std::string html;
};
using Block = std::variant<Heading, Paragraph, Bullets, Table, Code, Figure>;

class Document {
public:
    explicit Document(Language language) : language_(language) {}

    [[nodiscard]] Language language() const { return language_; }
    [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
    [[nodiscard]] std::string tr(const Phrase& text) const { return text.in(language_); }

    void add(Block block) { blocks_.push_back(std::move(block)); }
    void heading(int level, const Phrase& text) { add(Heading{level, tr(text)}); }
    void paragraph(const Phrase& text) { add(Paragraph{"", tr(text)}); }
    void field(const Phrase& label, const Phrase& text) { add(Paragraph{tr(label), tr(text)}); }
    /// The title, and the four fields that the tuning workflow asks of every report.
    void open(const Phrase& title, const std::string& name, bool ok, const Phrase& stage, const Phrase& summary);
    /// Left out if it has no rows.
    void table(const std::vector<Phrase>& header, std::vector<Strings> rows);

private:
    Language language_;
    std::vector<Block> blocks_;
};

std::string to_markdown(const Document& document);
std::string to_terminal(const Document& document);
/// One page that loads nothing else and runs no script.
std::string to_html(const Document& document);
std::string escape_html(std::string_view text);

}  // namespace asctune
