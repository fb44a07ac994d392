#include "src/workflows/whitebox/expression.h"

#include "src/support/error.h"
#include "src/support/text.h"

namespace asctune::whitebox {
namespace {

class Parser {
public:
    Parser(const std::string& text, const Json& names) : text_(text), names_(names) {
        constexpr size_t kLongest = 1000;
        static const std::regex kToken(R"('[^']*'|"[^"]*"|\w+|[=!<>]=|//|\S)");
        if (text.size() > kLongest) throw InputError("an expression is limited to {} characters", kLongest);
        tokens_.assign(std::sregex_token_iterator(text.begin(), text.end(), kToken), {});
    }

    Json whole() {
        try {
            Json value = binary(0);
            if (next_ < tokens_.size()) fail("`" + tokens_[next_] + "` is not expected");
            return value;
        } catch (const Json::exception&) {
            fail("a value has the wrong type, or an index is out of range");
        }
    }

private:
    [[noreturn]] void fail(const std::string& why) const { throw InputError("cannot evaluate `{}`: {}", text_, why); }
    [[nodiscard]] bool sees(std::string_view token) const { return next_ < tokens_.size() && tokens_[next_] == token; }
    bool take(std::string_view token) { return sees(token) && ++next_ > 0; }
    std::string take_any() { return next_ < tokens_.size() ? tokens_[next_++] : (fail("it ends too soon"), ""); }
    void expect(const std::string& token) {
        if (!take(token)) fail("`" + token + "` is missing");
    }

    [[nodiscard]] Json repeated(const Json& list, int64_t times) const {
        constexpr int64_t kMostItems = 64;
        if (times > kMostItems || std::ssize(list) * times > kMostItems) fail("a list is too long");
        Json result = Json::array();
        for (; times > 0; --times) result.insert(result.end(), list.begin(), list.end());
        return result;
    }

    [[nodiscard]] Json apply(const std::string& sign, Json left, const Json& right) const {
        if (sign == "or" || sign == "and") return is_true(left) == (sign == "or") ? left : right;
        if (sign == "in") return std::find(right.begin(), right.end(), left) != right.end();
        if (sign == "==" || sign == "!=") return (left == right) == (sign == "==");
        if (sign == "<" || sign == ">=") return (left < right) == (sign == "<");
        if (sign == ">" || sign == "<=") return (right < left) == (sign == ">");
        if (sign == "*" && left.is_array()) return repeated(left, right);
        if (sign == "+" && left.is_array() && right.is_array())
            return left.insert(left.end(), right.begin(), right.end()), left;
        const double first = left;
        const double second = right;
        const double quotient = std::floor(first / second);
        const double result = sign == "+"    ? first + second
                              : sign == "-"  ? first - second
                              : sign == "*"  ? first * second
                              : sign == "//" ? quotient
                                             : first - quotient * second;
        if (!(std::abs(result) < 0x1p53)) fail("it overflows, or divides by zero");
        return static_cast<int64_t>(result);
    }

    Json binary(size_t level) {
        static const std::vector<Strings> kLevels = {
            {"or"}, {"and"}, words_in("== != < <= > >= in"), {"+", "-"}, {"*", "//", "%"}};
        if (level == 2 && take("not")) return !is_true(binary(level));
        if (level == kLevels.size()) return take("-") ? apply("-", 0, binary(level)) : with_suffixes(atom());
        Json value = binary(level + 1);
        while (std::ranges::any_of(kLevels[level], [&](const std::string& sign) { return sees(sign); })) {
            const std::string sign = take_any();
            value = apply(sign, value, binary(level + 1));
        }
        return value;
    }

    Json subscript(const Json& list) {
        const auto place = [&] {
            const int64_t index = binary(0);
            return index < 0 ? index + std::ssize(list) : index;
        };
        const int64_t first = sees(":") ? 0 : place();
        if (!take(":")) return list.at(static_cast<size_t>(first));
        const int64_t end = std::clamp<int64_t>(sees("]") ? std::ssize(list) : place(), 0, std::ssize(list));
        return Json(list.begin() + std::clamp<int64_t>(first, 0, end), list.begin() + end);
    }

    Json with_suffixes(Json value) {
        while (sees("[") || sees(".")) {
            const bool is_member = take_any() == ".";
            value = is_member ? Json(value.at(take_any())) : subscript(value);
            if (!is_member) expect("]");
        }
        return value;
    }

    /// In parentheses, one item without a comma is no tuple.
    Json items(const std::string& closer) {
        Json list = Json::array();
        bool has_comma = false;
        while (!take(closer)) {
            list.push_back(binary(0));
            if (!sees(closer)) expect(","), has_comma = true;
        }
        return closer == ")" && list.size() == 1 && !has_comma ? list[0] : list;
    }

    Json atom() {
        const std::string token = take_any();
        if (token == "(" || token == "[") return items(token == "(" ? ")" : "]");
        if (token.size() > 1 && (token[0] == '\'' || token[0] == '"')) return token.substr(1, token.size() - 2);
        if (token == "True" || token == "False") return token == "True";
        if (token == "None") return {};
        if (const auto number = parse_number(token); number && *number < 0x1p53) return static_cast<int64_t>(*number);
        if ((token == "len" || token == "list" || token == "tuple") && take("("))
            return token == "len" ? Json(items(")").size()) : items(")");
        if (!names_.contains(token)) fail("`" + token + "` is not known");
        return names_[token];
    }

    const std::string& text_;
    const Json& names_;
    Strings tokens_;
    size_t next_ = 0;
};

}  // namespace

Json evaluate(const std::string& expression, const Json& names) { return Parser(expression, names).whole(); }

bool is_true(const Json& value) { return !value.empty() && value != false && value != 0 && value != ""; }

}  // namespace asctune::whitebox
