#include "toolkit/driver/definitions.h"

#include <algorithm>

namespace asctune::driver {

std::vector<Definition> find_definitions(const std::vector<Token>& tokens) {
    std::vector<Definition> definitions;
    std::vector<std::string_view> head;  // The declaration so far.
    const auto has = [&](std::string_view word) { return std::ranges::find(head, word) != head.end(); };
    int depth = 0;
    for (size_t at = 0; at < tokens.size(); ++at) {
        const std::string_view text = tokens[at].text;
        if (tokens[at].in_directive) continue;
        if (text != "{" && text != "}" && text != ";") {
            head.push_back(text);
            continue;
        }
        const auto opening = std::ranges::find(head, "(");
        const bool is_function = opening != head.end() && opening - head.begin() >= 2 && head.back() == ")";
        if (text == "{" && depth == 0 && is_function && opening[-2] != "::" && !has("template") && !has("__global__")) {
            Definition& definition = definitions.emplace_back("", has("__aicore__"), at);
            for (auto word = opening - 1; word != head.end(); ++word) definition.signature.append(*word).append(" ");
        }
        if (text == "{" && (depth > 0 || !has("namespace"))) ++depth;
        if (text == "}" && depth > 0) --depth;
        head.clear();
    }
    return definitions;
}

}  // namespace asctune::driver
