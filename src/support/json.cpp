#include "src/support/json.h"

#include "src/support/error.h"

namespace asctune {
namespace {

bool is_within(const Json& json, int levels) {
    const auto fits = [&](const Json& item) { return is_within(item, levels - 1); };
    return !json.is_structured() || (levels > 0 && std::all_of(json.begin(), json.end(), fits));
}

}  // namespace

std::string to_text(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json read_json(const fs::path& path) {
    constexpr uintmax_t kMostBytes = 256 << 20;
    constexpr int kDeepest = 64;
    if (fs::is_regular_file(path) && fs::file_size(path) > kMostBytes) {
        throw InputError("{}: a JSON file is limited to {} MB", path.string(), kMostBytes >> 20);
    }
    try {
        Json json = Json::parse(read_file(path), nullptr, true, /*ignore_comments=*/true);
        if (is_within(json, kDeepest)) return json;
        throw InputError("{}: JSON is limited to {} levels of nesting", path.string(), kDeepest);
    } catch (const Json::exception& error) {
        const std::string_view message = error.what();
        throw InputError("{}: not valid UTF-8 JSON:{}", path.string(), message.substr(message.find(']') + 1, 300));
    }
}

const Json& field(const Json& json, const std::string& key) {
    static const Json kNull;
    const auto found = json.find(key);
    return found == json.end() ? kNull : *found;
}

}  // namespace asctune
