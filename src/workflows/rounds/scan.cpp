#include "src/workflows/rounds/scan.h"

#include "src/source/constants.h"
#include "src/support/error.h"
#include "src/support/text.h"

namespace asctune {

std::vector<ScanVersion> scan_versions(const std::string& declaration, const Sources& source) {
    constexpr size_t kMostValues = 32;
    static const std::regex kForm(R"( *\w+ *= *\d{1,12}( *, *\d{1,12})* *)");
    const Strings words = words_in(declaration, "=, ");
    if (words.size() > kMostValues + 1 || declaration.size() > 1000 || !std::regex_match(declaration, kForm))
        throw InputError("--scan takes one name and up to {} whole numbers, such as UNROLL=1,2,4", kMostValues);
    std::vector<Constant> constants = find_constants(source);
    std::erase_if(constants, [&](const Constant& constant) { return !constant.named || constant.name != words[0]; });
    if (constants.size() != 1) {
        throw InputError("--scan: the editable sources must set {} to one whole number, and they set it to {}",
                         words[0], constants.empty() ? "none" : "several");
    }
    std::vector<ScanVersion> versions;
    for (const std::string& word : std::span(words).subspan(1)) {
        const int64_t value = std::stoll(word);
        Sources changed = apply_edits(source, edits_setting(constants.front(), value));
        changed.insert(source.begin(), source.end());
        versions.push_back({value, std::move(changed)});
    }
    return versions;
}

}  // namespace asctune
