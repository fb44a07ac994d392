#include "toolkit/driver/launchers.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "toolkit/driver/tokens.h"

namespace asctune::driver {
namespace {

using Tokens = std::span<const Token>;

constexpr std::string_view kHeader = R"(#pragma once
#include "acl/acl.h"
#ifndef ACLRT_LAUNCH_KERNEL
#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel
#endif
{}{};
)";

constexpr std::string_view kDefinition = R"({} {{
    {}<<<blocks, nullptr, stream>>>({});
    return 0;
}}
)";

Tokens::iterator find(Tokens tokens, std::string_view text) { return std::ranges::find(tokens, text, &Token::text); }

bool is_scalar(std::string_view type) {
    static const std::set<std::string_view> kScalars{"bool", "char",     "short", "int",
                                                     "long", "unsigned", "float", "double"};
    return type.ends_with("_t") || kScalars.contains(type);
}

/// The launcher takes device pointers as `void*`, scalars as they are, and structures by address.
struct Signature {
    void add(Tokens parameter) {
        if (parameter.size() < 2) return;
        const Tokens type_tokens = parameter.first(parameter.size() - 1);
        const std::string_view name = parameter.back().text;
        std::string type;
        for (const Token& token : type_tokens) type.append(token.text).append(" ");
        if (!arguments.empty()) arguments += ", ";
        if (find(parameter, "*") != parameter.end() || find(parameter, "GM_ADDR") != parameter.end()) {
            parameters += fmt::format(", void* {}_", name);
            arguments += fmt::format("({}){}_", type, name);
        } else if (is_scalar(type_tokens.back().text)) {
            parameters += fmt::format(", {}{}_", type, name);
            arguments += fmt::format("{}_", name);
        } else {
            if (find(parameter, "::") == parameter.end())
                structures += fmt::format("struct {};\n", type_tokens.back().text);
            parameters += fmt::format(", {}* {}_", type, name);
            arguments += fmt::format("*{}_", name);
        }
    }

    std::string parameters;
    std::string arguments;
    std::string structures;
};

Launcher make_launcher(std::string_view kernel, Tokens parameters) {
    Signature signature;
    while (!parameters.empty()) {
        const auto comma = find(parameters, ",");
        signature.add({parameters.begin(), comma});
        parameters = {comma == parameters.end() ? comma : comma + 1, parameters.end()};
    }
    const std::string name = fmt::format("aclrtlaunch_{}", kernel);
    const std::string head =
        fmt::format("extern \"C\" uint32_t {}(uint32_t blocks, void* stream{})", name, signature.parameters);
    return {name, fmt::format(kHeader, signature.structures, head),
            fmt::format(kDefinition, head, kernel, signature.arguments)};
}

}  // namespace

std::vector<Launcher> make_launchers(const std::string& source) {
    std::vector<Token> tokens = tokenize(source);
    std::erase_if(tokens, [](const Token& token) { return token.in_directive; });
    std::vector<Launcher> launchers;
    const Tokens all = tokens;
    for (auto start = all.begin(), end = start; end != all.end(); ++end) {
        if (end->text != "{" && end->text != "}" && end->text != ";") continue;
        const Tokens head(std::exchange(start, end + 1), end);
        const bool defines_kernel =
            end->text == "{" && find(head, "__global__") != head.end() && head.back().text == ")";
        if (!defines_kernel || find(head, "template") != head.end()) continue;
        const auto opening = find({find(head, "void"), head.end()}, "(");
        if (opening != head.end()) launchers.push_back(make_launcher(opening[-1].text, {opening + 1, head.end() - 1}));
    }
    return launchers;
}

}  // namespace asctune::driver
