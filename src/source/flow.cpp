#include "src/source/flow.h"

namespace asctune {
namespace {

using Names = std::vector<std::string_view>;
using Signatures = std::multimap<std::string_view, Names>;

class FlowReader {
public:
    void read_signatures(const Tokens& tokens) {
        for (size_t index = 0; index < tokens.size(); ++index) {
            if (tokens.is(index, {"template"})) read_template(tokens, index + 1);
            if (tokens.is(index, {"struct"}) && tokens.is(index + 2, {"{"})) read_fields(tokens, index + 1);
            if (defines_function(tokens, index)) {
                parameters_.emplace(tokens[index].text, declared_names(tokens, tokens.items(index + 1)));
            }
        }
    }

    void read_definitions(const Tokens& tokens, size_t file) {
        std::string_view function;
        for (size_t index = 0; index < tokens.size(); ++index) {
            if (!tokens.is_name(index)) continue;
            const std::string_view name = tokens[index].text;
            const auto define = [&](std::string_view defined, size_t first, bool assigned) {
                definitions_.emplace(defined, Expression{file, {first, tokens.expression_end(first)}, assigned});
            };
            if (tokens.is(index - 1, {"define"})) {
                define(name, index + 1, true);
            } else if (tokens.is(index + 1, {"=", "*="})) {
                define(name, index + 2, true);
            } else if (name.starts_with("set_") && tokens.is(index + 1, {"("})) {
                define(name.substr(std::strlen("set_")), index + 2, true);  // A field of the tiling data.
            } else if (name == "return") {
                define(function, index + 1, false);
            } else if (defines_function(tokens, index)) {
                function = name;
            } else {
                read_call(tokens, file, index);
            }
        }
    }

    Definitions take() { return std::move(definitions_); }

private:
    static bool defines_function(const Tokens& tokens, size_t index) {
        if (!tokens.is_name(index) || !tokens.is(index + 1, {"("}) || tokens.is(index - 1, {",", "?"}) ||
            tokens.is(index, {"if", "for", "while", "switch", "constexpr"}) ||
            (tokens.is(index - 1, {":"}) && tokens.is(index - 2, {")"}))) {
            return false;
        }
        const auto parameters = tokens.items(index + 1);
        return !parameters.empty() && tokens.is(parameters.back().end + 1, {"{", "const", ":", "noexcept"});
    }

    static Names declared_names(const Tokens& tokens, const std::vector<TokenRange>& declarations) {
        Names names;
        for (const TokenRange& declaration : declarations) {
            std::string_view& name = names.emplace_back();
            for (size_t i = declaration.first; i < declaration.end && !tokens.is(i, {"=", "[", "{"}); ++i) {
                if (tokens.is_name(i)) name = tokens[i].text;
            }
        }
        return names;
    }

    void read_template(const Tokens& tokens, size_t open) {
        const auto parameters = tokens.items(open);
        if (parameters.empty()) return;
        size_t index = parameters.back().end + 1;
        while (index < tokens.size() && !tokens.is(index + 1, {"(", "{", ":", ";"})) ++index;
        template_parameters_.emplace(tokens[index].text, declared_names(tokens, parameters));
    }

    void read_fields(const Tokens& tokens, size_t name) {
        std::vector<TokenRange> fields;
        for (size_t first = name + 2; first < tokens.size() && !tokens.is(first, {"}"});
             first = fields.back().end + 1) {
            fields.push_back({first, tokens.expression_end(first)});
        }
        parameters_.emplace(tokens[name].text, declared_names(tokens, fields));
    }

    void bind(const Signatures& signatures, std::string_view callee, size_t file,
              const std::vector<TokenRange>& values) {
        const auto [first, end] = signatures.equal_range(callee);
        for (auto signature = first; signature != end; ++signature) {
            for (size_t i = 0; i < std::min(values.size(), signature->second.size()); ++i) {
                definitions_.emplace(signature->second[i], Expression{file, values[i]});
            }
        }
    }

    /// name<template arguments> <<<launch>>> variable = (arguments), where each part may be missing.
    void read_call(const Tokens& tokens, size_t file, size_t index) {
        const std::string_view name = tokens[index].text;
        size_t next = index + 1;
        if (const auto values = tokens.items(next); tokens.is(next, {"<"}) && !values.empty()) {
            bind(template_parameters_, name, file, values);
            next = values.back().end + 1;
        }
        if (const auto launch = tokens.items(next); tokens.is(next, {"<<<"}) && !launch.empty()) {
            next = launch.back().end + 3;
        }
        if (tokens.is_name(next)) next += tokens.is(next + 1, {"="}) ? 2 : 1;
        if (!tokens.is(next, {"(", "{"})) return;
        const auto values = tokens.items(next);
        bind(parameters_, name, file, values);
        const bool initialises =
            tokens.is(index - 1, {":", ","}) || (tokens.is(next, {"{"}) && tokens.is_name(index - 1));
        if (initialises && next == index + 1 && values.size() == 1 && !parameters_.contains(name)) {
            definitions_.emplace(name, Expression{file, values.front(), true});
        }
    }

    Signatures parameters_;
    Signatures template_parameters_;
    Definitions definitions_;
};

}  // namespace

Definitions find_definitions(const std::vector<Tokens>& files) {
    FlowReader reader;
    for (const Tokens& tokens : files) reader.read_signatures(tokens);
    for (size_t file = 0; file < files.size(); ++file) reader.read_definitions(files[file], file);
    return reader.take();
}

}  // namespace asctune
