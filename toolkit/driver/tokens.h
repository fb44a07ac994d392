// A source file as tokens, before preprocessing: every branch of every #if is there, and comments are not.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace asctune::driver {

struct Token {
    std::string_view text;  ///< Points into the source.
    bool is_word = false;   ///< An identifier or a keyword.
    bool starts_line = false;
    bool in_directive = false;
};

std::vector<Token> tokenize(const std::string& source);

}  // namespace asctune::driver
