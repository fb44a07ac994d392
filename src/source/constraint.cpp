#include "src/source/constraint.h"

#include <cmath>
#include <functional>

#include "src/source/tokens.h"
#include "src/support/error.h"
#include "src/support/text.h"

namespace asctune {
namespace {

/// Holds every 64-bit integer, and cannot overflow.
using Number = long double;

struct Operator {
    int precedence;
    std::function<Number(Number, Number)> apply;
};

const Operator* operator_for(std::string_view symbol) {
    static const std::map<std::string_view, Operator> kOperators = {
        {"||", {1, std::logical_or()}},
        {"&&", {2, std::logical_and()}},
        {"==", {3, std::equal_to()}},
        {"!=", {3, std::not_equal_to()}},
        {"<", {4, std::less()}},
        {"<=", {4, std::less_equal()}},
        {">", {4, std::greater()}},
        {">=", {4, std::greater_equal()}},
        {"+", {5, std::plus()}},
        {"-", {5, std::minus()}},
        {"*", {6, std::multiplies()}},
        {"/", {6, [](Number a, Number b) { return b == 0 ? 0 : std::trunc(a / b); }}},
        {"%", {6, [](Number a, Number b) { return b == 0 ? 0 : std::fmod(a, b); }}}};
    const auto found = kOperators.find(symbol);
    return found == kOperators.end() ? nullptr : &found->second;
}

class Parser {
public:
    Parser(const std::string& text, const std::map<std::string, int64_t>& values, const ConstraintOrigin& origin)
        : text_(text), values_(values), origin_(origin) {}

    Number whole() {
        constexpr size_t kMostTokens = 1000;
        if (tokens_.size() > kMostTokens) fail("it is too long");
        const Number value = expression(1);
        if (next_ < tokens_.size()) fail(fmt::format("`{}` is out of place", tokens_[next_].text));
        return value;
    }

private:
    [[noreturn]] void fail(const std::string& problem) const {
        throw InputError("asctune.toml: {}: in `{}`, {}", origin_.key,
                         origin_.as_written.empty() ? text_ : origin_.as_written, problem);
    }

    Number expression(int least_precedence) {
        Number value = operand();
        for (const Operator* found = operator_for(tokens_[next_].text);
             found != nullptr && found->precedence >= least_precedence; found = operator_for(tokens_[next_].text)) {
            ++next_;
            value = found->apply(value, expression(found->precedence + 1));
        }
        return value;
    }

    Number operand() {
        const size_t at = next_++;
        if (const auto number = tokens_.integer(at)) return static_cast<Number>(*number);
        if (const auto number = parse_number(tokens_[at].text);
            number && !values_.contains(std::string(tokens_[at].text)))
            return *number;
        if (tokens_.is(at, {"-"})) return -operand();
        if (tokens_.is(at, {"!"})) return operand() == 0 ? 1 : 0;
        if (tokens_.is(at, {"("})) {
            const Number value = expression(1);
            if (!tokens_.is(next_++, {")"})) fail("a bracket is not closed");
            return value;
        }
        if (!tokens_.is_name(at)) fail("a number or a name is missing");
        const auto found = values_.find(std::string(tokens_[at].text));
        if (found == values_.end()) fail(fmt::format("{} is not {}", tokens_[at].text, origin_.names));
        return static_cast<Number>(found->second);
    }

    const std::string& text_;
    const std::map<std::string, int64_t>& values_;
    const ConstraintOrigin& origin_;
    Tokens tokens_{text_};
    size_t next_ = 0;
};

}  // namespace

bool satisfies(const std::string& constraint, const std::map<std::string, int64_t>& values,
               const ConstraintOrigin& origin) {
    return Parser(constraint, values, origin).whole() != 0;
}

}  // namespace asctune
