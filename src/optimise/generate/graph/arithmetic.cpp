#include "src/optimise/generate/graph/arithmetic.h"

#include <numeric>

#include "src/project/cases/case.h"
#include "src/project/cases/elements.h"

namespace asctune::generator {

double compute(Op op, Type type, double a, double b) {
    const bool has_nan = std::isnan(a) || std::isnan(b);
    switch (op) {
        case Op::add: return a + b;
        case Op::sub: return a - b;
        case Op::mul: return a * b;
        case Op::div: return type == Type::real ? a / b : b == 0 ? 0 : std::floor(a / b);
        case Op::pow: return std::pow(a, b);
        case Op::min: return has_nan ? NAN : std::min(a, b);
        case Op::max: return has_nan ? NAN : std::max(a, b);
        case Op::gcd: return static_cast<double>(std::gcd(static_cast<int64_t>(a), static_cast<int64_t>(b)));
        case Op::abs: return std::abs(a);
        case Op::exp: return std::exp(a);
        case Op::ln: return std::log(a);
        case Op::sqrt: return std::sqrt(a);
        case Op::floor: return std::floor(a);
        case Op::rint: return std::nearbyint(a);
        case Op::lt: return a < b ? 1 : 0;
        case Op::le: return a <= b ? 1 : 0;
        case Op::eq: return a == b ? 1 : 0;
        case Op::ne: return a != b ? 1 : 0;
        case Op::both: return a * b;
        case Op::either: return std::max(a, b);
        case Op::negation: return 1 - a;
        default: throw std::logic_error("not an arithmetic operation");
    }
}

double converted(Type type, double value) {
    if (type == Type::truth) return value != 0 ? 1 : 0;
    return type == Type::real ? value : std::isnan(value) ? 0 : std::trunc(value);
}

double narrowed(DType dtype, double value) {
    if (!is_float(dtype)) {
        const double span = std::ldexp(1, 8 * static_cast<int>(npu::size_of(dtype)));
        const double least = dtype == DType::u8 || dtype == DType::boolean ? 0 : -span / 2;
        return dtype == DType::i64 ? value : value - span * std::floor((value - least) / span);
    }
    std::array<std::byte, sizeof(double)> bits{};
    asctune::narrow(dtype, {&value, 1}, bits.data());
    widen(dtype, bits.data(), {&value, 1});
    return value;
}

bool commutes(Op op) {
    return std::set{Op::add, Op::mul, Op::min, Op::max, Op::gcd, Op::eq, Op::ne, Op::both, Op::either}.contains(op);
}

}  // namespace asctune::generator
