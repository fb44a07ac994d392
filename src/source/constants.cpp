#include "src/source/constants.h"

#include <algorithm>
#include <deque>
#include <set>

#include "src/source/flow.h"
#include "src/source/source_kinds.h"
#include "src/support/text.h"

namespace asctune {
namespace {

/// From here on, equal literals are taken to mean the same thing. Smaller ones are mostly unrelated.
constexpr int64_t kDistinctive = 16;
constexpr int64_t kLargest = int64_t{1} << 31;

struct Literal {
    int64_t value = 0;
    TokenRange range;
};

/// The literal at `index`, with the factors and shifts that follow it where it is safe to fold them.
std::optional<Literal> literal_at(const Tokens& tokens, size_t index) {
    const auto first = tokens.integer(index);
    if (!first || *first < 1 || *first > kLargest) return std::nullopt;
    Literal literal{*first, {index, index + 1}};
    while (!tokens.is(index - 1, {"/", "%"})) {
        const size_t next = literal.range.end;
        const int64_t operand = tokens.integer(next + 1).value_or(0);
        const bool shifts = tokens.is(next, {"<<"}) && operand < 31 && tokens.is(next + 2, {";", ")", ",", "}"}) &&
                            !tokens.is(index - 1, {"+", "-", "*"});
        if (operand < 1 || operand > kLargest || literal.value > kLargest || !(shifts || tokens.is(next, {"*"}))) break;
        literal = {shifts ? literal.value << operand : literal.value * operand, {index, next + 2}};
    }
    return literal;
}

/// An expression that the device's behaviour depends on directly.
struct Use {
    Expression expression;
    std::string name;
    int distance = 0;
    bool small_literals = true;
};

class ConstantFinder {
public:
    explicit ConstantFinder(const Sources& sources) {
        for (const auto& [file, text] : sources) {
            if (!is_source_file(file)) continue;
            files_.push_back(file);
            texts_.push_back(text);
            tokens_.emplace_back(text);
        }
        definitions_ = find_definitions(tokens_);
    }

    std::vector<Constant> find(const Sources& sources) {
        for (const auto& [name, expression] : definitions_) add_named(name, expression);
        for (const auto& [file, text] : sources) {
            if (is_build_file(file)) add_build_macros(file, text);
        }
        for (size_t file = 0; file < tokens_.size(); ++file) {
            for (size_t index = 0; index < tokens_[file].size(); ++index) queue_uses(file, index);
        }
        std::ranges::stable_sort(uses_, {}, &Use::distance);
        for (; !uses_.empty(); uses_.pop_front()) follow(uses_.front());
        add_equal_literals();
        std::vector<Constant> found;
        for (auto& [key, constant] : constants_) {
            if (const auto reached = reached_.find(constant.name); constant.named && reached != reached_.end()) {
                constant.distance = reached->second;
            }
            found.push_back(constant);
        }
        std::ranges::stable_sort(found, {}, [](const Constant& constant) {
            return std::tie(constant.distance, constant.spellings.front().file, constant.spellings.front().offset);
        });
        return found;
    }

private:
    void add(const std::string& key, const Constant& constant, size_t file, TokenRange range) {
        const Token first = tokens_[file][range.first];
        const Token last = tokens_[file][range.end - 1];
        if (!taken_.emplace(file, range.first).second) return;
        const std::string text(texts_[file].substr(first.offset, last.offset + last.text.size() - first.offset));
        constants_.try_emplace(key, constant)
            .first->second.spellings.push_back({files_[file], first.line, first.offset, text});
    }

    void add_named(const std::string& name, const Expression& expression) {
        const Tokens& tokens = tokens_[expression.file];
        auto [first, end] = expression.range;
        if (tokens.is(first, {"(", "{"}) && tokens.is(end - 1, {")", "}"})) ++first, --end;
        const auto literal = literal_at(tokens, first);
        if (!expression.assigned || !literal || literal->range.end != end) return;
        add(fmt::format("{}={}", name, literal->value), {.name = name, .named = true, .value = literal->value},
            expression.file, literal->range);
    }

    /// NAME=8 and -DNAME=8.
    void add_build_macros(const std::string& file, const std::string& text) {
        const std::string unquoted = replace_all(replace_all(text, "\"", " "), "-D", "  ");
        const Tokens tokens(unquoted);
        for (size_t index = 2; index < tokens.size(); ++index) {
            const auto value = tokens.integer(index);
            const Token name = tokens[index - 2];
            if (!value || !tokens.is(index - 1, {"="}) || name.offset + name.text.size() + 1 != tokens[index].offset)
                continue;
            const Constant constant{.name = std::string(name.text), .named = true, .value = *value};
            // It overrides the default that the source gives under #ifndef.
            std::erase_if(constants_, [&](const auto& entry) { return entry.second.name == constant.name; });
            constants_.emplace(constant.name, constant)
                .first->second.spellings.push_back(
                    {file, tokens[index].line, tokens[index].offset, std::string(tokens[index].text)});
        }
    }

    /// Queues the items from `first` on, of the brackets at `open`. Small literals count only where they are `direct`.
    void queue_items(size_t file, size_t open, size_t first, const char* name, bool direct) {
        const std::vector<TokenRange> items = tokens_[file].items(open);
        for (size_t i = first; i < items.size(); ++i) uses_.push_back({{file, items[i]}, name, direct ? 0 : 1, direct});
    }

    void queue_uses(size_t file, size_t index) {
        const Tokens& tokens = tokens_[file];
        const std::string_view word = tokens[index].text;
        const auto arguments_after = [&](size_t at) { return at + (tokens.is_name(at + 1) ? 2 : 1); };
        const auto queue_one = [&](size_t first, const char* name) {
            uses_.push_back({{file, {first, tokens.expression_end(first)}}, name});
        };
        if (word == "<<<") {
            queue_one(index + 1, "<<<...>>>");
        } else if (word == "ACLRT_LAUNCH_KERNEL" || word.starts_with("aclrtlaunch_")) {
            queue_one(index + (word.starts_with("ACLRT") ? 5 : 2), "launch");
        } else if (word == "SetBlockDim") {
            queue_one(index + 2, "launch");
        } else if (word == "unroll" && tokens.is(index - 1, {"pragma"})) {
            queue_one(index + 1, "#pragma unroll");

        } else if (word == "InitBuffer") {
            queue_items(file, index + 1, 1, "InitBuffer", true);
        } else if (word == "__ubuf__") {
            queue_items(file, index + 3, 0, "__ubuf__", tokens.is(index + 3, {"["}));
        } else if (word.starts_with("DataCopy") || word.starts_with("asc_copy_") || word.starts_with("copy_gm_to") ||
                   word == "SetGlobalBuffer") {
            queue_items(file, arguments_after(index), 0, "DataCopy", false);
        } else if (tokens.is(index, {"LocalTensor", "Alloc"}) && !tokens.items(index + 1).empty()) {
            queue_items(file, index + 1, 1, "LocalTensor", false);
            queue_items(file, arguments_after(tokens.items(index + 1).back().end), 0, "LocalTensor", false);
        }
    }

    void follow(const Use& use) {
        const Tokens& tokens = tokens_[use.expression.file];
        for (size_t index = use.expression.range.first; index < use.expression.range.end; ++index) {
            if (const auto literal = literal_at(tokens, index)) {
                add_unnamed(use, *literal);
                index = literal->range.end - 1;
            }
            const std::string name(tokens[index].text);
            const bool is_object = tokens.is(index + 1, {".", "->", "::"});
            if (!tokens.is_name(index) || is_object || !reached_.emplace(name, use.distance).second) continue;
            const auto [first, end] = definitions_.equal_range(name);
            for (auto next = first; next != end; ++next) uses_.push_back({next->second, name, use.distance + 1});
        }
    }

    void add_unnamed(const Use& use, const Literal& literal) {
        const Tokens& tokens = tokens_[use.expression.file];
        const auto [first, end] = literal.range;
        const bool is_offset =
            tokens.is(first - 1, {"+", "-", "[", "==", "!=", "&", "~"}) || tokens.is(end, {"+", "-"});
        const bool small = literal.value < kDistinctive;
        if (is_offset || (small && !use.small_literals)) return;
        if (literal.value == 1 && end - first != use.expression.range.end - use.expression.range.first) return;
        add(fmt::format("{}:{}", small ? use.name : "", literal.value),
            {.name = use.name, .value = literal.value, .distance = use.distance}, use.expression.file, literal.range);
    }

    /// A tile length that has no name is written out in the offsets and the compute calls too.
    void add_equal_literals() {
        for (size_t file = 0; file < tokens_.size(); ++file) {
            for (size_t index = 0; index < tokens_[file].size(); ++index) {
                const auto literal = literal_at(tokens_[file], index);
                if (!literal) continue;
                const std::string key = fmt::format(":{}", literal->value);
                if (constants_.contains(key)) add(key, {}, file, literal->range);
                index = literal->range.end - 1;
            }
        }
    }

    Strings files_;
    std::vector<std::string_view> texts_;
    std::vector<Tokens> tokens_;
    Definitions definitions_;
    std::deque<Use> uses_;
    std::map<std::string, int> reached_;
    std::set<std::pair<size_t, size_t>> taken_;
    std::map<std::string, Constant> constants_;
};

std::string respell(const std::string& old_text, int64_t value) {
    const Tokens tokens(old_text);
    const int64_t unit = tokens.is(1, {"*"}) && tokens.size() == 3 ? tokens.integer(2).value_or(0) : 0;
    const bool keeps_unit = unit > 0 && value % unit == 0;
    const std::string_view digits = tokens[0].text;
    const std::string_view suffix = digits.substr(digits.find_last_not_of("uUlL") + 1);
    const int64_t number = keeps_unit ? value / unit : value;
    return (digits.starts_with("0x") ? fmt::format("{:#x}{}", number, suffix) : fmt::format("{}{}", number, suffix)) +
           (keeps_unit ? old_text.substr(digits.size()) : "");
}

}  // namespace

std::vector<Constant> find_constants(const Sources& sources) { return ConstantFinder(sources).find(sources); }

std::vector<Edit> edits_setting(const Constant& constant, int64_t value) {
    std::vector<Edit> edits;
    if (value == constant.value) return edits;
    for (const Spelling& spelling : constant.spellings) {
        edits.push_back({spelling.file, spelling.offset, spelling.text.size(), respell(spelling.text, value)});
    }
    return edits;
}

}  // namespace asctune
