#include "src/project/program_interface.h"

#include <algorithm>
#include <regex>

#include "src/source/tokens.h"

namespace asctune {
namespace {

bool matches(const std::string& text, const char* pattern) { return std::regex_search(text, std::regex(pattern)); }

/// How the source uses a token: the variable that it is assigned to, and the words of its statement up to there.
struct Usage {
    std::string variable;
    std::string words;
};

Usage usage_at(const Tokens& tokens, size_t index) {
    Usage usage;
    for (size_t i = index + 1; i < tokens.size() && !tokens.is(i, {";", ")"}); ++i) {
        if (tokens.is(i, {R"("rb")", R"("wb")"})) usage.words = tokens[i].text;
    }
    for (size_t i = index - 1; i < tokens.size() && !tokens.is(i, {";", "{", "}"}); --i) {
        usage.words += " " + lower(tokens[i].text);
        const bool declares = tokens.is(i + 1, {"("}) && tokens.is(i - 1, {"string", "string_view"});
        if (usage.variable.empty() && (tokens.is(i + 1, {"="}) || declares)) usage.variable = lower(tokens[i].text);
    }
    return usage;
}

bool writes(const Usage& usage) { return matches(usage.words, R"(write|ofstream|save|store|dump|"wb"|\bout|output)"); }

class ArgumentGuesser {
public:
    explicit ArgumentGuesser(const Case& sample) : sample_(sample) {}

    std::string guess(const Usage& usage, size_t position) {
        const std::string& name = usage.variable;
        for (const auto& [attribute, value] : sample_.attributes) {
            if (!name.empty() && lower(attribute).starts_with(name) &&
                name.size() >= std::min<size_t>(3, attribute.size())) {
                return fmt::format("{{attr.{}}}", attribute);
            }
        }
        std::string unknown = fmt::format("{{TODO_{}}}", name.empty() ? fmt::format("argument{}", position) : name);
        if (matches(usage.words, R"(\b(ato[ilf]|atoll|sto[ilfd]|stoll|stoul|strto))"))
            return size_for(name).value_or(unknown);
        if (matches(name, "type") || matches(usage.words, "strcmp|float16")) return "{dtype0}";
        if (matches(name, "shape")) return "{shape0}";
        if (matches(name, "dir|folder")) return unknown;
        if (writes(usage)) return fmt::format("{{out{}}}", outputs_++);
        if (matches(usage.words, R"(read|ifstream|load|"rb"|\bin|path|file)"))
            return fmt::format("{{in{}}}", inputs_++);
        return unknown;
    }

private:
    std::optional<std::string> size_for(const std::string& name) {
        if (matches(name, "tile|block|core|warm|loop|repeat|iter|case|type")) return std::nullopt;
        if (matches(name, "row|^m$|batch|token")) {
            has_rows_ = true;
            return "{rows0}";
        }
        if (matches(name, "col|hidden|width|^[dhk]$") || (name == "n" && has_rows_)) return "{dim0_-1}";
        if (matches(name, "^n$|numel|total|len|size|count|elem")) return "{numel0}";
        return std::nullopt;
    }

    const Case& sample_;
    size_t inputs_ = 0;
    size_t outputs_ = 0;
    bool has_rows_ = false;
};

}  // namespace

ProgramInterface read_interface(const std::string& source, const Case& sample) {
    constexpr int64_t kMostArguments = 64;
    const Tokens tokens(source);
    ProgramInterface result;
    std::map<size_t, Usage> uses;
    for (size_t index = 0; index < tokens.size(); ++index) {
        const std::string_view text = tokens[index].text;
        const int64_t position =
            tokens.is(index, {"argv"}) && tokens.is(index + 1, {"["}) ? tokens.integer(index + 2).value_or(0) : 0;
        if (position > 0 && position <= kMostArguments) uses.try_emplace(position, usage_at(tokens, index));
        if (text.starts_with('"') && text.ends_with(".bin\"") && !tokens.is(index - 1, {"+"}) &&
            !contains(text, "golden")) {
            const std::string file(text.substr(1, text.size() - 2));
            Strings& files =
                writes(usage_at(tokens, index)) || contains(file, "output") ? result.outputs : result.inputs;
            if (std::ranges::find(files, file) == files.end()) files.push_back(file);
        }
    }
    ArgumentGuesser guesser(sample);
    const size_t count = uses.empty() ? 0 : uses.rbegin()->first;
    for (size_t position = 1; position <= count; ++position)
        result.arguments.push_back(guesser.guess(uses[position], position));
    return result;
}

}  // namespace asctune
