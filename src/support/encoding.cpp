#include "src/support/encoding.h"

#include <iconv.h>

#include <boost/locale/encoding_utf.hpp>

#include "src/support/text.h"

namespace asctune {
namespace {

/// It includes GBK.
constexpr auto kChinese = "GB18030";

std::string convert(std::string text, const char* from, const char* to) {
    iconv_t converter = iconv_open(to, from);
    const bool is_open = reinterpret_cast<intptr_t>(converter) != -1;
    std::string result(2 * text.size(), '\0');
    char* in = text.data();
    char* out = result.data();
    for (size_t left = text.size(), room = result.size(); left > 0; ++in, --left, --room) {
        if (is_open) iconv(converter, &in, &left, &out, &room);
        if (left == 0) break;
        *out++ = static_cast<unsigned char>(*in) < 0x80 ? *in : '?';
    }
    if (is_open) iconv_close(converter);
    result.resize(out - result.data());
    return result;
}

}  // namespace

bool is_utf8(std::string_view text) {
    return boost::locale::conv::utf_to_utf<char>(text.begin(), text.end()).size() == text.size();
}

std::string as_utf8(std::string_view text) {
    if (is_utf8(text)) return std::string(text);
    Strings lines = split(text, "\n");
    for (std::string& line : lines) {
        if (!is_utf8(line)) line = convert(line, kChinese, "UTF-8");
    }
    return join(lines, "\n");
}

std::string as_gbk(std::string_view utf8) { return convert(std::string(utf8), "UTF-8", kChinese); }

}  // namespace asctune
