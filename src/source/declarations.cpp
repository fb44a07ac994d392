#include "src/source/declarations.h"

#include "src/source/tokens.h"

namespace asctune {
namespace {

class Cutter {
public:
    explicit Cutter(const std::string& text) : text_(text), tokens_(text) {}

    std::vector<Declaration> cut() {
        for (size_t at = 0; at < tokens_.size();) {
            if (tokens_.is(at, {"}"}) && !scopes_.empty()) scopes_.pop_back();
            const bool is_label = tokens_.is(at, {"public", "private", "protected"}) && tokens_.is(at + 1, {":"});
            at = is_label                     ? at + 2
                 : tokens_.is(at, {"}", ";"}) ? at + 1
                 : tokens_.is(at, {"#"})      ? directive(at)
                                              : declaration(at);
        }
        return std::move(found_);
    }

private:
    [[nodiscard]] size_t next(size_t at, std::string_view symbol) const {
        while (at < tokens_.size() && !tokens_.is(at, {symbol})) ++at;
        return at;
    }

    /// The token after the partner of the bracket at `at`.
    [[nodiscard]] size_t after(size_t at, std::string_view open, std::string_view close) const {
        for (int depth = 0; at < tokens_.size(); ++at) {
            depth += static_cast<int>(tokens_.is(at, {open})) - static_cast<int>(tokens_.is(at, {close}));
            if (depth == 0) break;
        }
        return at + 1;
    }

    size_t directive(size_t first) {
        const size_t end = next(first, ";");
        if (tokens_.is(first + 1, {"define"})) add(first + 2, first, end);
        return end + 1;
    }

    size_t declaration(size_t first) {
        size_t name = first;
        size_t at = first;
        bool is_scope = false;
        bool is_named = false;
        for (; at < tokens_.size() && !tokens_.is(at, {";", "{", "}", "=", "("}); ++at) {
            if (tokens_.is(at, {"template"}) && tokens_.is(at + 1, {"<"})) {
                const auto items = tokens_.items(at + 1);
                if (!items.empty()) at = items.back().end;
            } else if (tokens_.is(at, {"__attribute__", "alignas", "__mix__", "__launch_bounds__"})) {
                at = after(at + 1, "(", ")") - 1;
            } else if (tokens_.is(at, {"["})) {
                at = after(at, "[", "]") - 1;
            } else if (tokens_.is(at, {":"})) {
                is_named = true;
            } else if (tokens_.is_name(at) && !is_named) {
                const bool opens = tokens_.is(at, {"namespace", "class", "struct"}) && !tokens_.is(at - 1, {"enum"});
                if (!is_scope || tokens_.is(name, {"namespace", "class", "struct"})) name = at;
                is_scope |= opens;
            }
        }
        if (tokens_.is(at, {"{"}) && (is_scope || (tokens_.is(first, {"extern"}) && at == first + 2))) {
            std::string scope;
            for (size_t i = name; is_scope && (i == name || tokens_.is(i - 1, {"::"})); i += 2)
                scope += fmt::format("{}::", tokens_[i].text);
            scopes_.push_back(scope);
            return at + 1;
        }
        const bool is_function = tokens_.is(at, {"("});
        while (at < tokens_.size() && !tokens_.is(at, {";", "{", "}"}))
            at = tokens_.is(at, {"("}) ? after(at, "(", ")") : at + 1;
        const size_t end = tokens_.is(at, {"{"}) ? after(at, "{", "}") : std::max(at, first + 1);
        add(name, first, end);
        if (is_function && at < tokens_.size()) {
            const size_t from = tokens_[first].offset;
            found_.back().signature = join(words_in(text_.substr(from, tokens_[at].offset - from), " \t\r\n"), " ");
        }
        return end;
    }

    void add(size_t name, size_t first, size_t end) {
        Declaration& added = found_.emplace_back(
            Declaration{std::string(tokens_[name].text), join(scopes_, ""), tokens_[name].line, "", {{}}});
        for (size_t at = first; at < std::min(end, tokens_.size()); ++at) {
            added.statements.back().emplace_back(tokens_[at].text);
            if (tokens_.is(at, {";", "{", "}"})) added.statements.emplace_back();
        }
    }

    const std::string& text_;
    Tokens tokens_;
    Strings scopes_;
    std::vector<Declaration> found_;
};

std::vector<Declaration> script_declarations(const std::string& text) {
    std::vector<Declaration> found;
    std::istringstream lines(text);
    uint32_t number = 0;
    for (std::string line; std::getline(lines, line);) {
        ++number;
        const std::string code = line.substr(0, line.find('#'));
        const Tokens tokens(code);
        if (tokens.size() == 0 || tokens.is(0, {"import", "from"})) continue;
        const bool is_function = tokens.is(0, {"def"});
        const bool is_constant = tokens[0].offset == 0 && tokens.is(1, {"="});
        if (is_function || is_constant || found.empty())
            found.push_back({.name = std::string(tokens[is_function ? 1 : 0].text), .line = number});
        Strings& statement = found.back().statements.emplace_back();
        for (size_t at = 0; at < tokens.size(); ++at) statement.emplace_back(tokens[at].text);
    }
    return found;
}

}  // namespace

std::vector<Declaration> declarations_in(const std::string& text, bool is_cpp) {
    return is_cpp ? Cutter(text).cut() : script_declarations(text);
}

}  // namespace asctune
