#include "src/rewrite/tokens.h"

#include <algorithm>
#include <cstdlib>
#include <string>

namespace asctune {
namespace {

bool is_word(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; }

size_t length_until(std::string_view rest, std::string_view closer, size_t from) {
    const size_t found = rest.find(closer, from);
    return found == std::string_view::npos ? rest.size() : found + closer.size();
}

size_t blank_length(std::string_view rest) {
    if (rest.starts_with("//")) return std::min(rest.find('\n'), rest.size());
    if (rest.starts_with("/*")) return length_until(rest, "*/", 2);
    if (rest.starts_with("\\\n") || rest.starts_with("\\\r\n")) return length_until(rest, "\n", 1);
    return std::isspace(static_cast<unsigned char>(rest.front())) != 0 ? 1 : 0;
}

Token next_token(std::string_view rest) {
    const char first = rest.front();
    size_t length = 1;
    if (rest.starts_with("R\"(")) return {Token::Kind::text, rest.substr(0, length_until(rest, ")\"", 3))};
    if (first == '"' || first == '\'') {
        while (length < rest.size() && rest[length] != first && rest[length] != '\n') {
            length += rest[length] == '\\' ? 2 : 1;
        }
        return {Token::Kind::text, rest.substr(0, length + 1)};
    }
    if (is_word(first)) {
        const bool number = std::isdigit(static_cast<unsigned char>(first)) != 0;
        const auto continues = [&](char c) { return is_word(c) || (number && (c == '.' || c == '\'')); };
        length = std::ranges::find_if_not(rest, continues) - rest.begin();
        return {number ? Token::Kind::number : Token::Kind::name, rest.substr(0, length)};
    }
    // `>` is always a token of its own, as it may close a template's arguments.
    for (const std::string_view symbol :
         {"<<<", "<<", "<=", ">=", "==", "!=", "&&", "||", "::", "->", "+=", "-=", "*="}) {
        if (rest.starts_with(symbol)) return {Token::Kind::symbol, rest.substr(0, symbol.size())};
    }
    return {Token::Kind::symbol, rest.substr(0, 1)};
}

}  // namespace

Tokens::Tokens(std::string_view source) {
    uint32_t line = 1;
    bool in_directive = false;
    for (size_t offset = 0; offset < source.size();) {
        const std::string_view rest = source.substr(offset);
        if (in_directive && rest.front() == '\n') {
            tokens_.push_back({Token::Kind::symbol, ";", offset, line});
            in_directive = false;
        }
        size_t length = blank_length(rest);
        if (length == 0) {
            const Token token = next_token(rest);
            tokens_.push_back({token.kind, token.text, offset, line});
            in_directive = in_directive || token.text == "#";
            length = token.text.size();
        }
        line += std::ranges::count(rest.substr(0, length), '\n');
        offset += length;
    }
}

bool Tokens::is(size_t index, std::initializer_list<std::string_view> any_of) const {
    return std::ranges::find(any_of, (*this)[index].text) != any_of.end();
}

std::optional<int64_t> Tokens::integer(size_t index) const {
    if ((*this)[index].kind != Token::Kind::number || is(index - 1, {"."})) return std::nullopt;
    std::string digits(tokens_[index].text);
    std::erase(digits, '\'');
    char* end = nullptr;
    const int64_t value = std::strtoll(digits.c_str(), &end, 0);
    return std::string_view(end).find_first_not_of("uUlL") == std::string_view::npos ? std::optional(value)
                                                                                     : std::nullopt;
}

std::vector<TokenRange> Tokens::items(size_t open) const {
    const bool angled = is(open, {"<", "<<<"});
    std::vector<TokenRange> result = {{open + 1, open + 1}};
    int depth = 0;
    int angles = 0;
    for (size_t index = open + 1; index < size() && !is(index, {";"}); ++index) {
        result.back().end = index;
        if (is(index, {"(", "[", "{"})) ++depth;
        if (is(index, {")", "]", "}"}) && --depth < 0) return angled ? std::vector<TokenRange>{} : result;
        if (depth > 0) continue;
        if (angled && is(index, {"<"})) ++angles;
        if (angled && is(index, {">"}) && --angles < 0) return result;
        if (angles == 0 && is(index, {","})) result.push_back({index + 1, index + 1});
    }
    return {};
}

size_t Tokens::expression_end(size_t first) const {
    int depth = 0;
    size_t index = first;
    for (; index < size() && !is(index, {";"}); ++index) {
        // A default template argument ends at the `>` before the declaration.
        const bool ends_template = is(index, {">"}) && is(index + 1, {"class", "struct", "__global__", "__aicore__",
                                                                      "inline", "void", "static", "__simd_vf__"});
        if (depth == 0 && (is(index, {",", ")", "]", "}"}) || ends_template)) break;
        depth += static_cast<int>(is(index, {"(", "[", "{"})) - static_cast<int>(is(index, {")", "]", "}"}));
    }
    return index;
}

}  // namespace asctune
