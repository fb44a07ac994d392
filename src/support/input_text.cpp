#include "src/support/input_text.h"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>

#include "src/support/error.h"

namespace asctune {

std::string read_bounded(const fs::path& path, size_t most_bytes) {
    if (fs::is_regular_file(path) && fs::file_size(path) > most_bytes)
        throw InputError("{}: such a file is limited to {} MB; keep only what you need", path.string(),
                         most_bytes >> 20);
    return read_file(path);
}

void require_utf8(std::string_view text, const fs::path& origin, size_t first_line) {
    const std::string valid = boost::locale::conv::utf_to_utf<char>(text.begin(), text.end());
    if (valid.size() == text.size()) return;
    throw InputError("{}:{}: the text is not UTF-8; save the file as UTF-8, which Excel calls \"CSV UTF-8\"",
                     origin.string(),
                     first_line + std::count(text.begin(), std::ranges::mismatch(text, valid).in1, '\n'));
}

}  // namespace asctune
