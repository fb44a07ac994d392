#include "src/support/text.h"

#include <xxhash.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>

namespace asctune {

Phrase join(const std::vector<Phrase>& clauses) {
    Phrase joined;
    for (const Phrase& clause : clauses) {
        joined.en += (joined.en.empty() ? "" : "; ") + clause.en;
        joined.zh += (joined.zh.empty() ? "" : "；") + clause.zh;
    }
    return joined;
}

std::string join(const Strings& parts, std::string_view separator) {
    return fmt::format("{}", fmt::join(parts, separator));
}

Strings split(std::string_view text, std::string_view separators) {
    Strings parts;
    boost::split(parts, text, boost::is_any_of(separators));
    return parts;
}

Strings words_in(std::string_view text, std::string_view separators) {
    Strings words = split(text, separators);
    std::erase(words, "");
    return words;
}

std::string trim(std::string_view text) { return boost::trim_copy(std::string(text)); }

std::string first_line(std::string_view text) { return std::string(text.substr(0, text.find('\n'))); }

std::string first_error(std::string_view output) {
    const size_t place = output.find("error");
    return first_line(place == std::string::npos ? output : output.substr(output.rfind('\n', place) + 1));
}

std::string lower(std::string_view text) { return boost::to_lower_copy(std::string(text)); }

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
    boost::replace_all(text, from, to);
    return text;
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::string counted(size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::optional<double> parse_number(std::string_view text) {
    if (text.starts_with('+')) text.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::string file_name_for(std::string_view text) {
    constexpr size_t kLongest = 64;
    std::string name(text.substr(0, kLongest));
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, '_');
    // Different texts must keep different names.
    return name == text ? name : name + "-" + digest(text).substr(0, 6);
}

std::string digest(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

uint64_t seed_from(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace asctune
