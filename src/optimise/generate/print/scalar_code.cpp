#include "src/optimise/generate/print/scalar_code.h"

#include "src/optimise/equivalence/clause.h"
#include "src/optimise/generate/graph/build.h"
#include "src/optimise/generate/graph/polynomial.h"
#include "src/optimise/generate/print/names.h"

namespace asctune::generator {
namespace {

using Level = Code::Level;

Code number_code(Expr number, const Dialect& dialect) {
    const double value = number->value;
    if (number->type == Type::truth) return {value != 0 ? "true" : "false"};
    std::string text;
    if (number->type != Type::real) {
        text = std::abs(value) >= 0x1p63 ? (value > 0 ? "INT64_MAX" : "INT64_MIN")
               : value == -0x1p31        ? "INT32_MIN"
               : value == 0x1p31 - 1     ? "INT32_MAX"
                                         : fmt::format("{}", static_cast<int64_t>(value));
    } else if (dialect.is_host && std::isfinite(value)) {
        text = fmt::format("{}", value);
        if (text.find_first_of(".e") == std::string::npos) text += ".0";
    } else {
        text = float_literal(static_cast<float>(value));
    }
    return {text, text.starts_with('-') ? Level::unary : Level::atom};
}

Code infix(const Code& a, std::string_view sign, const Code& b, Level level) {
    const auto tighter = static_cast<Level>(static_cast<int>(level) + 1);
    // Compilers warn of these without parentheses.
    const Level least = level == Level::either ? Level::comparison : level == Level::comparison ? tighter : level;
    return {fmt::format("{} {} {}", a.within(least), sign, b.within(std::max(least, tighter))), level};
}

bool is_polynomial(Expr value) { return value->type == Type::integer && (value.is(Op::add) || value.is(Op::mul)); }

struct Term {
    Exprs factors;
    Expr coefficient;
};

/// For the device, all that the host knows of a term is one coefficient.
std::vector<Term> terms_of(Expr sum, bool is_host) {
    std::vector<Term> terms;
    const Polynomial whole(sum);
    for (const auto& [factors, coefficient] : is_host ? whole.terms() : std::map<Exprs, int64_t>())
        terms.push_back({factors, coefficient});
    for (const auto& [part, coefficient] : is_host ? std::map<Expr, Expr>() : linear_parts(sum))
        terms.push_back({Polynomial(part).terms().begin()->first, coefficient});
    return terms;
}

Code sum_code(Expr sum, const Dialect& dialect) {
    struct Part {
        bool subtracts;
        bool is_constant;
        Code code;
        Expr coefficient;
    };
    std::vector<Part> parts;
    for (const auto& [factors, coefficient] : terms_of(sum, dialect.is_host)) {
        Strings texts;
        for (const Expr factor : factors)
            texts.push_back(
                dialect.operand(factor, "size").within(factors.size() == 1 ? Level::product : Level::unary));
        std::ranges::sort(texts);
        const Polynomial polynomial(coefficient);
        const bool subtracts =
            std::ranges::all_of(polynomial.terms(), [](const auto& term) { return term.second < 0; });
        parts.push_back(
            {subtracts, factors.empty(), {join(texts, " * "), Level::product}, subtracts ? -coefficient : coefficient});
    }
    // An order by the text keeps the names of fields the same for other sizes.
    std::ranges::sort(parts, {},
                      [](const Part& part) { return std::tuple(part.subtracts, part.is_constant, part.code.text); });
    std::optional<Code> code;
    for (Part& part : parts) {
        const auto coefficient = [&] {
            return dialect.operand(part.coefficient, part.is_constant ? "offset" : "stride");
        };
        if (part.is_constant) part.code = coefficient();
        if (!part.is_constant && !part.coefficient.is_number(1))
            part.code = infix(part.code, "*", coefficient(), Level::product);
        if (!code && part.subtracts) part.code = {"-" + part.code.within(Level::atom), Level::unary};
        code = code ? infix(*code, part.subtracts ? "-" : "+", part.code, Level::sum) : part.code;
    }
    return code.value_or(Code{"0"});
}

Code call_code(Expr value, const Dialect& dialect) {
    static const std::map<Op, std::pair<const char*, const char*>> kNames = {
        {Op::min, {"Lesser", ""}},       {Op::max, {"Greater", ""}},  {Op::div, {"FloorDiv", ""}},
        {Op::gcd, {"Gcd", ""}},          {Op::pow, {"", "pow"}},      {Op::abs, {"Abs", "fabs"}},
        {Op::exp, {"Exp", "exp"}},       {Op::ln, {"Ln", "log"}},     {Op::sqrt, {"Sqrt", "sqrt"}},
        {Op::floor, {"Floor", "floor"}}, {Op::rint, {"Rint", "rint"}}};
    const auto [own, standard] = kNames.at(value->op);
    Strings operands;
    for (const Expr operand : value->operands)
        operands.push_back(dialect.operand(operand, operand.is_whole() ? "size" : "scalar").text);
    const std::string name = *standard == 0    ? fmt::format("{}<{}>", own, dialect.type(value->type))
                             : dialect.is_host ? std::string("std::") + standard
                                               : own;
    return {fmt::format("{}({})", name, join(operands, ", "))};
}

/// `a % b == 0` is kept as a difference, which reads badly.
std::optional<Code> divisibility_code(Expr comparison, const Dialect& dialect) {
    if (!dialect.is_host || !comparison[0].is_whole() || !(comparison.is(Op::eq) || comparison.is(Op::ne)))
        return std::nullopt;
    const Expr difference = comparison[0] - comparison[1];
    for (const Expr quotient :
         find_all({difference}, [](Expr each) { return each.is(Op::div) && each[1].is(Op::number); })) {
        if (difference != quotient[0] % quotient[1] && -difference != quotient[0] % quotient[1]) continue;
        const Code rest =
            infix(dialect.operand(quotient[0], ""), "%", dialect.operand(quotient[1], ""), Level::product);
        return infix(rest, comparison.is(Op::eq) ? "==" : "!=", {"0"}, Level::comparison);
    }
    return std::nullopt;
}

}  // namespace

std::string Dialect::type(Type type) const {
    return std::array<std::string, 4>{"bool", integer, "int64_t", is_host ? "double" : "float"}.at(
        static_cast<size_t>(type));
}

Exprs spelled_operands(Expr value) {
    if (!is_polynomial(value)) return value->operands;
    Exprs factors;
    for (const Term& term : terms_of(value, false))
        factors.insert(factors.end(), term.factors.begin(), term.factors.end());
    return factors;
}

Code spell(Expr value, const Dialect& dialect) {
    static const std::map<Op, std::pair<const char*, Level>> kInfix = {
        {Op::add, {"+", Level::sum}},        {Op::sub, {"-", Level::sum}},        {Op::mul, {"*", Level::product}},
        {Op::div, {"/", Level::product}},    {Op::lt, {"<", Level::comparison}},  {Op::le, {"<=", Level::comparison}},
        {Op::eq, {"==", Level::comparison}}, {Op::ne, {"!=", Level::comparison}}, {Op::both, {"&&", Level::both}},
        {Op::either, {"||", Level::either}}};
    if (value.is(Op::number)) return number_code(value, dialect);
    if (is_polynomial(value)) return sum_code(value, dialect);
    if (const std::optional<Code> code = is_comparison(value->op) ? divisibility_code(value, dialect) : std::nullopt)
        return *code;
    const auto operand = [&](size_t i) { return dialect.operand(value[i], value[i].is_whole() ? "size" : "scalar"); };
    // The host may meet a size of 0, for which no kernel starts.
    const bool rounds_down = value.is(Op::div) && value.is_whole() &&
                             !(is_never_negative(value) && (!dialect.is_host || value[1].is(Op::number)));
    if (kInfix.contains(value->op) && !rounds_down) {
        const Code a = operand(0);
        if (value.is(Op::mul) && value[1].is_number(-1)) return {"-" + a.within(Level::atom), Level::unary};
        return infix(a, kInfix.at(value->op).first, operand(1), kInfix.at(value->op).second);
    }
    switch (value->op) {
        case Op::negation: return {"!" + operand(0).within(Level::unary), Level::unary};
        case Op::convert: return {fmt::format("static_cast<{}>({})", dialect.type(value->type), operand(0).text)};
        case Op::narrow:
            if (value.is_whole())
                return {fmt::format("static_cast<{}>({})", element_type(value->dtype), operand(0).text)};
            return {fmt::format("Widened(Narrowed<{}>({}))", element_type(value->dtype), operand(0).text)};
        case Op::select: {
            const std::array parts = {operand(0).within(Level::either), operand(1).within(Level::either),
                                      operand(2).text};
            return {fmt::format("{} ? {} : {}", parts[0], parts[1], parts[2]), Level::choice};
        }
        default: return call_code(value, dialect);
    }
}

Code host_code(Expr uniform, const std::function<std::string(Expr)>& symbol_code) {
    if (uniform.is(Op::symbol)) return {symbol_code(uniform)};
    return spell(uniform,
                 {"int64_t", true, [&](Expr operand, const std::string&) { return host_code(operand, symbol_code); }});
}

}  // namespace asctune::generator
