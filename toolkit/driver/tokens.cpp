#include "toolkit/driver/tokens.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>

namespace asctune::driver {
namespace {

clang::LangOptions dialect() {
    clang::LangOptions options;
    options.CPlusPlus = options.CPlusPlus11 = options.CPlusPlus14 = options.CPlusPlus17 = 1;
    options.LineComment = options.RawStringLiterals = 1;
    options.CUDA = 1;  // Makes `<<<` and `>>>` single tokens.
    return options;
}

/// The lexer counts a line continuation as part of the token that directly follows it.
std::string_view without_continuation(std::string_view text) {
    while (text.starts_with("\\\n") || text.starts_with("\\\r\n")) text.remove_prefix(text.find('\n') + 1);
    return text;
}

}  // namespace

std::vector<Token> tokenize(const std::string& source) {
    const clang::LangOptions options = dialect();
    clang::Lexer lexer({}, options, source.data(), source.data(), source.data() + source.size());
    std::vector<Token> tokens;
    bool in_directive = false;
    clang::Token token{};
    for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
        if (token.isAtStartOfLine()) in_directive = token.is(clang::tok::hash);
        const std::string_view text(lexer.getBufferLocation() - token.getLength(), token.getLength());
        tokens.push_back({.text = without_continuation(text),
                          .is_word = token.is(clang::tok::raw_identifier),
                          .starts_line = token.isAtStartOfLine(),
                          .in_directive = in_directive});
    }
    return tokens;
}

}  // namespace asctune::driver
