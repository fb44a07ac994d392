#include "src/evaluate/camodel/record.h"

#include <charconv>
#include <cstring>
#include <fstream>

#include "src/support/error.h"
#include "src/support/interrupt.h"
#include "src/support/text.h"

namespace asctune {
namespace {

void skip_blanks(std::string_view& text) {
    while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
}

bool take(std::string_view& text, std::string_view prefix) {
    skip_blanks(text);
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

bool take_through(std::string_view& text, char last) {
    const size_t at = text.find(last);
    if (at != std::string_view::npos) text.remove_prefix(at + 1);
    return at != std::string_view::npos;
}

std::string_view take_word(std::string_view& text) {
    skip_blanks(text);
    size_t length = 0;
    while (length < text.size() && (std::isalnum(static_cast<unsigned char>(text[length])) != 0 || text[length] == '_'))
        ++length;
    const std::string_view word = text.substr(0, length);
    text.remove_prefix(length);
    return word;
}

/// Decimal, in spite of its leading zeros.
std::optional<int64_t> take_number(std::string_view& text) {
    const std::string_view word = take_word(text);
    int64_t value = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
    return error == std::errc() && end == word.end() ? std::optional(value) : std::nullopt;
}

}  // namespace

std::optional<DumpRecord> parse_dump_line(std::string_view line) {
    if (!take_through(line, '[') || (take(line, "info]") && !take(line, "["))) return std::nullopt;
    const auto cycle = take_number(line);
    if (!cycle || !take(line, "]") || !take(line, "(PC") || !take_through(line, ')')) return std::nullopt;
    DumpRecord record{.cycle = *cycle, .pipe = take_word(line)};
    if (!take(line, ":") || (take(line, "(Binary") && !take_through(line, ')'))) return std::nullopt;
    if (take(line, "(ID:")) {
        record.id = take_number(line);
        if (!record.id || !take(line, ")")) return std::nullopt;
    }
    record.mnemonic = take_word(line);
    record.operands = line;
    return record.mnemonic.empty() ? std::nullopt : std::optional(record);
}

size_t for_each_record(const fs::path& file, const std::function<void(const DumpRecord&)>& visit) {
    constexpr size_t kLongestLine = 1 << 16;
    std::ifstream stream(file, std::ios::binary);
    if (!stream) throw InputError("{}: cannot read it: {}", file.string(), std::strerror(errno));
    std::string buffer(kLongestLine, '\0');
    size_t number = 1;
    bool has_records = false;
    size_t unread = 0;
    for (; stream.getline(buffer.data(), kLongestLine); ++number) {
        const std::string_view line(buffer.data(), stream.gcount() - (stream.eof() ? 0 : 1));
        if (const size_t at = line.find('\r'); at != std::string_view::npos && contains(line.substr(at), "["))
            throw InputError("{}:{}: lines end in a bare carriage return; save it with LF or CRLF", file.string(),
                             number);
        if (const auto record = parse_dump_line(line)) {
            has_records = true;
            visit(*record);
        } else if (contains(line, "PUSHQ")) {
            throw InputError("{}:{}: this PUSHQ line is damaged, so the total would be wrong", file.string(), number);
        } else if (!contains(line, "++++") && !trim(line).empty()) {
            ++unread;
        }
        throw_if_interrupted();
    }
    if (!stream.eof()) throw InputError("{}:{}: not a line of a CAModel dump", file.string(), number);
    if (unread > 0 && !has_records) {
        throw InputError("{}: no line has the form `[CYCLE] (PC: ...) PIPE : ... MNEMONIC`, in UTF-8", file.string());
    }
    return unread;
}

}  // namespace asctune
