// Small string helpers, and text in both report languages.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace asctune {

using Strings = std::vector<std::string>;

enum class Language : uint8_t { en, zh };

/// One statement in English and Chinese.
struct Phrase {
    std::string en;
    std::string zh;

    [[nodiscard]] const std::string& in(Language language) const { return language == Language::zh ? zh : en; }
};

template <typename... Args>
Phrase phrase(fmt::format_string<const Args&...> en, fmt::format_string<const Args&...> zh, const Args&... args) {
    return {fmt::format(en, args...), fmt::format(zh, args...)};
}

/// Text that is the same in both languages.
inline Phrase verbatim(const std::string& text) { return {text, text}; }

/// Joins clauses with each language's semicolon.
Phrase join(const std::vector<Phrase>& clauses);
std::string join(const Strings& parts, std::string_view separator);
Strings split(std::string_view text, std::string_view separators);
/// As split, without the empty parts.
Strings words_in(std::string_view text, std::string_view separators = " \t\r\n");
std::string trim(std::string_view text);
std::string first_line(std::string_view text);
/// The line of a build's output that tells what went wrong.
std::string first_error(std::string_view output);
std::string lower(std::string_view text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
[[nodiscard]] bool contains(std::string_view text, std::string_view part);
/// "1 case", "2 cases"
std::string counted(size_t count, std::string_view noun);
/// The whole of `text` as a number. "inf" and "nan" count.
std::optional<double> parse_number(std::string_view text);
/// `text` reduced to characters that are safe in a file name.
std::string file_name_for(std::string_view text);
/// A 128-bit digest in hexadecimal.
std::string digest(std::string_view bytes);
uint64_t seed_from(std::string_view bytes);

}  // namespace asctune
