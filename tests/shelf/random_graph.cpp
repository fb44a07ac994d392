#include "tests/shelf/random_graph.h"

#include <random>

#include "src/optimise/generate/graph/functions.h"
#include "src/optimise/generate/graph/rewrite.h"

namespace asctune::generator {
namespace {

using Role = Tensor::Role;

struct Value {
    Expr expr;
    /// A multiple of 1/64 of at most this size, or 0 if it has been rounded.
    double exact_up_to = 0;
};

class Maker {
public:
    explicit Maker(uint32_t seed) : random_(seed) {}

    RandomGraph make() {
        choose_shape();
        for (size_t count = 1 + below(3); count > 0; --count) add_input();
        for (size_t count = 1 + below(5); count > 0; --count) add_step();
        add_output(values_.back());
        for (size_t count = below(3); count > 0; --count) add_output(any());
        return made_;
    }

private:
    size_t below(size_t end) { return random_() % end; }
    template <typename Item>
    Item one_of(const std::vector<Item>& items) {
        return items[below(items.size())];
    }
    Value any() { return below(2) == 0 ? values_.back() : one_of(values_); }
    [[nodiscard]] int64_t size_of(Expr axis) const { return evaluate_size(extent_of(axis), made_.sizes); }

    Value any_exact() {
        std::vector<Value> exact;
        std::ranges::copy_if(values_, std::back_inserter(exact),
                             [](const Value& each) { return each.exact_up_to > 0; });
        return one_of(exact);
    }

    Expr new_size(int64_t value) {
        const Expr size = size_symbol(fmt::format("n{}", made_.sizes.size()));
        made_.sizes[size->name] = static_cast<double>(value);
        return size;
    }

    void choose_shape() {
        constexpr int64_t kMostElements = 25000;
        const bool is_long = below(12) == 0;
        int64_t room = is_long ? 3 : kMostElements;
        Exprs shape;
        for (size_t rank = is_long ? below(2) : 1 + below(3); rank > 0; --rank) {
            int64_t size = room + 1;
            while (size > room)
                size = one_of<int64_t>({1, 2, 3, 7, 16, 17, 33, 63, 64, 65, 129, 257, 1000, 2049, 5003, 24001});
            room /= size;
            shape.push_back(new_size(size));
        }
        if (is_long) shape.push_back(new_size(one_of<int64_t>({33001, 70001})));
        std::ranges::shuffle(shape, random_);
        axes_ = axes_for(shape);
    }

    Tensor new_input(DType dtype, const Exprs& shape, const std::function<double()>& element) {
        const Tensor tensor = made_.graph.add(Role::input, fmt::format("x{}", made_.inputs.size()), dtype, shape);
        std::vector<double>& elements = made_.inputs[tensor.name];
        elements.resize(evaluate_size(tensor.elements(), made_.sizes));
        std::ranges::generate(elements, element);
        return tensor;
    }

    /// An index into `extent`, from a new tensor along some of the axes.
    Expr new_index(Expr extent, const Exprs& axes) {
        const auto count = static_cast<size_t>(evaluate_size(extent, made_.sizes));
        Exprs shape;
        std::ranges::transform(axes, std::back_inserter(shape), extent_of);
        return new_input(one_of<DType>({DType::i32, DType::i64}), shape, [&] { return below(count); }).at(axes);
    }

    void add_input() {
        const auto dtype = one_of<DType>(
            {DType::f32, DType::f32, DType::f16, DType::f16, DType::bf16, DType::i8, DType::i16, DType::i32});
        Exprs places = axes_;
        const size_t pattern = below(values_.empty() ? 12 : 9);
        if (pattern == 0) std::ranges::shuffle(places, random_);
        if (pattern <= 2 && !values_.empty()) std::erase_if(places, [&](Expr) { return below(2) == 0; });
        Exprs shape;
        std::ranges::transform(places, std::back_inserter(shape), extent_of);
        if (pattern >= 3 && pattern <= 5) {
            const size_t dim = below(places.size());
            const int step = 1 + static_cast<int>(below(3));
            shape[dim] = pattern == 5 ? new_size(5) : shape[dim] * step + 3;
            places[dim] = pattern == 5 ? new_index(shape[dim], below(2) == 0 ? axes_ : Exprs{places[dim]})
                                       : places[dim] * step + static_cast<int>(below(4));
        }
        const bool is_real = type_of(dtype) == Type::real;
        const bool has_specials = is_real && below(6) == 0;
        const Tensor tensor = new_input(dtype, shape, [&] {
            if (has_specials && below(700) == 0) return one_of<double>({NAN, HUGE_VAL, -HUGE_VAL});
            return (static_cast<double>(below(65)) - 32) / (is_real ? 8 : 1);
        });
        has_specials_ |= has_specials;
        values_.push_back({tensor.at(places), is_real ? 4.0 : 32.0});
    }

    /// Exact as long as no sum of such values needs more than a float's 24 bits.
    static Value bounded(Expr expr, double size) { return {expr, size < 1e5 ? size : 0}; }

    Value along_an_axis() {
        const Expr axis = one_of(axes_);
        const Value exact = any_exact();
        const Expr real = convert(Type::real, any().expr);
        const auto extreme = one_of<Op>({Op::min, Op::max});
        const bool can_scan = size_of(axis) <= 300;
        switch (below(can_scan ? 7 : 5)) {
            case 0: return {reduce(extreme, axis, exact.expr), exact.exact_up_to};
            case 1: return {arg_extreme(extreme, axis, exact.expr), 7e4};
            case 2: return {reduce(Op::add, axis, apply(Op::abs, {real})) / extent_of(axis)};
            case 3: {
                const Expr x = convert(Type::real, exact.exact_up_to <= 64 ? exact.expr : values_.front().expr);
                const Expr growth = apply(Op::exp, {x - reduce(Op::max, axis, x)});
                return {growth / reduce(Op::add, axis, growth)};
            }
            case 4: {
                const Expr x = convert(Type::real, values_.front().expr);
                const Expr centred = x - reduce(Op::add, axis, x) / extent_of(axis);
                return {centred / apply(Op::sqrt, {reduce(Op::add, axis, centred * centred) / extent_of(axis) + 1})};
            }
            case 5: return {reduce(extreme, axis, exact.expr, axis + 1), exact.exact_up_to};
            default: return bounded(reduce(Op::add, axis, values_.front().expr, axis + 1), 32 * 300);
        }
    }

    void add_step() {
        const Value a = any();
        const Value b = any();
        const Value exact = any_exact();
        const bool are_exact = a.exact_up_to > 0 && b.exact_up_to > 0;
        const Expr real = convert(Type::real, a.expr);
        const Expr axis = one_of(axes_);
        const size_t kind = below(13);
        if (kind == 0) values_.push_back(bounded(a.expr + b.expr, are_exact ? a.exact_up_to + b.exact_up_to : 0));
        if (kind == 1) values_.push_back({real * b.expr + 0.5});
        if (kind == 2)
            values_.push_back({apply(one_of<Op>({Op::min, Op::max}), {a.expr, b.expr}),
                               are_exact ? std::max(a.exact_up_to, b.exact_up_to) : 0});
        if (kind == 3) values_.push_back({b.expr / (apply(Op::abs, {real}) + 1)});
        if (kind == 4) values_.push_back({call(one_of<std::string>({"tanh", "sigmoid", "erf"}), real).value_or(0)});
        if (kind == 5) values_.push_back({apply(Op::ln, {apply(Op::abs, {real}) + 2})});
        if (kind == 6) values_.push_back({apply(one_of<Op>({Op::floor, Op::rint}), {exact.expr}), exact.exact_up_to});
        if (kind == 7)
            values_.push_back(
                {select(either(is_below(exact.expr, any_exact().expr), is_equal(axis, 1)), a.expr, b.expr)});
        if (kind == 8) values_.push_back(bounded(exact.expr - axis % 3, exact.exact_up_to + 2));
        if (kind > 8) values_.push_back(along_an_axis());
    }

    void store(DType dtype, Expr value, const Exprs& axes) {
        Exprs shape;
        std::ranges::transform(axes, std::back_inserter(shape), extent_of);
        const Tensor tensor =
            made_.graph.add(Role::output, fmt::format("y{}", made_.graph.tensors.size()), dtype, shape);
        made_.graph.stores.push_back({tensor.name, axes, flat_offset(axes), convert(type_of(dtype), value)});
    }

    void store_largest(Expr value, Exprs axes) {
        const auto along = axes.begin() + static_cast<std::ptrdiff_t>(below(axes.size()));
        const Expr axis = *along;
        *along = free_axis(new_size(std::min(size_of(axis), one_of<int64_t>({1, 3, 8, 40, 300}))), {});
        store(DType::f32, ranked(Op::sorted, axis, value, extent_of(axis), *along), axes);
        store(one_of<DType>({DType::i32, DType::i64}), ranked(Op::order, axis, value, extent_of(axis), *along), axes);
    }

    void store_scattered() {
        const size_t dim = below(axes_.size());
        Exprs shape;
        std::ranges::transform(axes_, std::back_inserter(shape), extent_of);
        shape[dim] = new_size(4);
        const Tensor tensor =
            made_.graph.add(Role::output, fmt::format("y{}", made_.graph.tensors.size()), DType::f32, shape);
        made_.graph.fill(tensor, [](const Exprs&) { return 1.0; });
        Exprs places = axes_;
        places[dim] = new_index(shape[dim], below(2) == 0 ? axes_ : Exprs{axes_[dim]});
        made_.graph.stores.push_back({tensor.name, axes_, tensor.offset_of(places),
                                      convert(Type::real, values_.front().expr), true,
                                      one_of<Op>({Op::add, Op::add, Op::max})});
    }

    void add_output(const Value& value) {
        Exprs axes = axes_;
        if (below(4) > 0) std::erase_if(axes, [&](Expr axis) { return !value.expr.depends_on(axis); });
        if (below(6) == 0) std::ranges::shuffle(axes, random_);
        const size_t kind = below(10);
        if (kind == 0) return store_scattered();
        if (kind <= 2 && value.exact_up_to > 0 && !axes.empty()) return store_largest(value.expr, axes);
        if (value.expr.is_whole()) return store(one_of<DType>({DType::i32, DType::i64}), value.expr, axes);
        if (kind == 3 && value.exact_up_to > 0 && !has_specials_)
            return store(one_of<DType>({DType::i8, DType::i16}), lesser(greater(value.expr * 8, -128), 127), axes);
        if (kind == 4 && value.exact_up_to > 0) return store(DType::boolean, is_below(value.expr, 0.5), axes);
        store(one_of<DType>({DType::f32, DType::f32, DType::f16, DType::bf16}), value.expr, axes);
    }

    std::mt19937 random_;
    RandomGraph made_;
    Exprs axes_;
    std::vector<Value> values_;
    bool has_specials_ = false;
};

}  // namespace

RandomGraph random_graph(uint32_t seed) { return Maker(seed).make(); }

}  // namespace asctune::generator
