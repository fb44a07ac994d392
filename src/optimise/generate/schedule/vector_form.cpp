#include "src/optimise/generate/schedule/vector_form.h"

namespace asctune::generator {
namespace {

/// Ends the conversion at the first value that the vector unit cannot compute.
struct Unsupported : std::exception {};

/// Whether its call has a form with a scalar as its last operand.
bool takes_scalar(Op op) {
    return op == Op::add || op == Op::mul || op == Op::min || op == Op::max || is_comparison(op);
}
/// Whether dav-2201 can repeat an operand along lines or lanes by its strides.
bool spreads_operands(Op op) { return (op >= Op::add && op <= Op::div) || op == Op::min || op == Op::max; }

/// Whether 1 / value is a normal number or exact, whatever the data.
bool has_safe_reciprocal(Expr value) {
    const bool is_softmax_sum = value.is(Op::reduce) && value->combine == Op::add && value[1].is(Op::exp) &&
                                value[1][0].is(Op::sub) && value[1][0][1].is(Op::reduce) &&
                                value[1][0][1]->combine == Op::max && value[1][0][1][1] == value[1][0][0];
    return value.is(Op::sqrt) || is_softmax_sum;
}

class Converter {
public:
    Converter(const Nest& nest, npu::Arch arch, TileLayout& layout) : nest_(nest), arch_(arch), layout_(layout) {}

    Store convert_store(Store store, DType dtype) {
        // The vector unit narrows short integers from floats, and widens long ones from 32 bits.
        if (dtype == DType::i64 && (store.value.is(Op::convert) || store.value.is(Op::number)))
            store.value = convert(Type::integer, fitting(store.value));
        if (npu::size_of(dtype) < 4) store.value = convert(Type::real, store.value);
        const Domain domain = layout_.domain_of(store);
        store.value = within(domain, converted(store.value));
        return store;
    }

private:
    static Expr fitting(Expr wide) {
        if (wide.is(Op::number) ? std::abs(wide->value) >= 0x1p31 : wide[0]->type != Type::integer) throw Unsupported();
        return wide;
    }

    [[nodiscard]] Domain domain_of(Expr value) const { return layout_.domains.at(value); }

    Expr noted(Expr value, Domain domain) {
        if (domain != Domain::uniform && value->type == Type::wide) throw Unsupported();
        layout_.domains[value] = domain;
        return value;
    }

    static Domain joined(Domain a, Domain b) {
        if (a > b) std::swap(a, b);
        if (b == Domain::ranked && (a == Domain::lane || a == Domain::full)) throw Unsupported();
        return a == Domain::line && b == Domain::lane ? Domain::full : b;
    }

    /// The value, computed for each element of `domain`.
    Expr within(Domain domain, Expr value) {
        const Domain own = domain_of(value);
        if (own == domain) return value;
        if (joined(own, domain) != domain) throw Unsupported();
        const Type type = value->type;
        // Masks cannot be spread, so they travel as numbers.
        if (type == Type::truth)
            value = own == Domain::uniform ? uniform(convert(Type::real, value))
                                           : operation(Op::select, Type::real, {value, uniform(1.0), uniform(0.0)});
        if (type == Type::truth && arch_ == npu::Arch::dav2201) value = within(domain, value);
        return noted(Expr(Node{Op::convert, type, {value}, static_cast<double>(domain)}), domain);
    }

    Expr uniform(Expr value) { return noted(value, Domain::uniform); }

    Expr operation(Op op, Type type, Exprs operands) {
        Domain domain = Domain::uniform;
        for (const Expr operand : operands) domain = joined(domain, domain_of(operand));
        if (domain == Domain::uniform) domain = layout_.fold == Fold::lines ? Domain::lane : Domain::line;
        if (domain_of(operands[0]) == Domain::uniform && operands.size() == 2 && op != Op::sub && op != Op::div &&
            op != Op::lt && op != Op::le)
            std::swap(operands[0], operands[1]);
        for (Expr& operand : operands) {
            if (operand->type == Type::wide) throw Unsupported();
            const bool is_scalar = domain_of(operand) == Domain::uniform;
            const bool stays =
                is_scalar ? &operand != operands.data() && takes_scalar(op) &&
                                (arch_ == npu::Arch::dav3510 || !is_comparison(op) || !operand.is_whole())
                          : operand->type != Type::truth && (arch_ == npu::Arch::dav3510 || spreads_operands(op));
            if (!stays) operand = within(domain, operand);
        }
        return noted(Expr(Node{op, type, std::move(operands)}), domain);
    }

    /// dav-2201 can only tell whether integers are equal.
    Expr comparison_by_equality(Op op, Expr a, Expr b) {
        const Expr least = op == Op::ne ? a : operation(Op::min, a->type, {a, b});
        const Expr same = operation(Op::eq, Type::truth, {least, op == Op::le ? a : b});
        return op == Op::le ? same : operation(Op::negation, Type::truth, {same});
    }

    Expr fold(Expr value) {
        if (std::ranges::count(nest_.folds, value) == 0 || (is_sort(value) && value[1]->type != Type::real))
            throw Unsupported();
        Node node = *value;
        node.operands[1] = within(Domain::full, converted(value[1]));
        const Domain rows = layout_.fold == Fold::lanes ? Domain::line : Domain::lane;
        return noted(Expr(std::move(node)), is_sort(value) ? Domain::ranked : is_scan(value) ? Domain::full : rows);
    }

    Expr convert_anew(Expr value) {
        const bool is_outside =
            std::ranges::all_of(value->axes, [&](Expr axis) { return std::ranges::count(layout_.outer, axis) > 0; });
        if (is_outside && suits_scalar_unit(value)) return uniform(value);
        if (value.binds_axis()) return fold(value);
        if (value.is(Op::load) || value.is(Op::axis)) {
            const Domain domain = layout_.domain_along(value->axes);
            if (is_outside || (domain == Domain::ranked && value.is(Op::load))) throw Unsupported();
            return noted(value, domain);
        }
        if (value.is(Op::gcd) || value.is(Op::narrow) || (value.is(Op::div) && value.is_whole())) throw Unsupported();
        Exprs operands;
        for (const Expr operand : value->operands) operands.push_back(converted(operand));
        if (value.is(Op::div) && has_safe_reciprocal(value[1]) && domain_of(operands[0]) == Domain::full &&
            domain_of(operands[1]) != Domain::full)
            return operation(Op::mul, Type::real, {operands[0], converted(1 / value[1])});
        if (value.is(Op::sub) && domain_of(operands[1]) == Domain::uniform && value[1].is_uniform())
            return operation(Op::add, value->type, {operands[0], uniform(-value[1])});
        if (arch_ == npu::Arch::dav2201 && is_comparison(value->op) && !value.is(Op::eq) && value[0].is_whole())
            return comparison_by_equality(value->op, operands[0], operands[1]);
        return operation(value->op, value->type, std::move(operands));
    }

    Expr converted(Expr value) {
        if (const auto known = done_.find(value); known != done_.end()) return known->second;
        const Expr result = convert_anew(value);
        return done_[value] = result;
    }

    const Nest& nest_;
    npu::Arch arch_;
    TileLayout& layout_;
    std::map<Expr, Expr> done_;
};

}  // namespace

bool is_pinned(Expr value) { return value.is(Op::convert) && value->value != 0; }

bool suits_scalar_unit(Expr value) {
    return std::ranges::all_of(in_order({value}, std::not_fn(&Expr::is_uniform)), [](Expr each) {
        if (each.is_uniform() || each.is(Op::load) || each.is(Op::axis)) return true;
        if (each.is(Op::convert) || each.is(Op::select)) return true;
        const auto is_real = [](Expr operand) { return operand->type == Type::real; };
        return !each.binds_axis() && !each.is(Op::narrow) && !each.is(Op::gcd) &&
               (is_comparison(each->op) || std::ranges::none_of(each->operands, is_real));
    });
}

bool put_in_vector_form(const Nest& nest, const Graph& graph, npu::Arch arch, TileLayout& layout) {
    try {
        Converter converter(nest, arch, layout);
        for (const Store& store : nest.stores)
            layout.stores.push_back(converter.convert_store(store, graph.tensor(store.tensor).dtype));
        return true;
    } catch (const Unsupported&) {
        return false;
    }
}

}  // namespace asctune::generator
