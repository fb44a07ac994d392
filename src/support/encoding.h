// Users' sources are UTF-8 or, from Chinese editors on Windows, GBK.
#pragma once

#include <string>
#include <string_view>

namespace asctune {

[[nodiscard]] bool is_utf8(std::string_view text);
/// Reads each line that is not UTF-8 as GBK. What is neither becomes a question mark.
std::string as_utf8(std::string_view text);
std::string as_gbk(std::string_view utf8);

}  // namespace asctune
