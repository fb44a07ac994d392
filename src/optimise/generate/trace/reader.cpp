#include "src/optimise/generate/trace/reader.h"

#include "src/optimise/generate/graph/functions.h"
#include "src/optimise/generate/graph/rewrite.h"

namespace asctune::generator {
namespace {

using nlohmann::json;

Op op_named(const std::string& name) {
    static const Strings kNames = words_in(
        "number symbol axis load add sub mul div pow min max gcd abs exp ln sqrt floor rint lt le eq ne both either "
        "negation select convert narrow reduce sorted order");
    return static_cast<Op>(std::ranges::find(kNames, name) - kNames.begin());
}

Type type_named(const std::string& name) {
    return name == "truth" ? Type::truth : name == "integer" ? Type::integer : name == "wide" ? Type::wide : Type::real;
}

DType dtype_named(const std::string& name) {
    return name == "float64" ? DType::f32 : parse_dtype(name).value_or(DType::other);
}

Expr floor_quotient(Expr a, Expr b) {
    return a.is_whole() && b.is_whole() ? a / b : apply(Op::floor, {convert(Type::real, a) / b});
}

Expr truncated_quotient(Expr a, Expr b) {
    if (!a.is_whole() || !b.is_whole()) return call("trunc", convert(Type::real, a) / b).value_or(0);
    const Expr size = apply(Op::abs, {a}) / apply(Op::abs, {b});
    return select(is_equal(is_below(a, 0), is_below(b, 0)), size, -size);
}

/// A tensor's value at the places of its own sort is the sorted value.
std::optional<Expr> as_sorted(Expr body, Replacements places) {
    for (auto& [axis, place] : places) {
        const Expr order = place.is(Op::convert) ? place[0] : place;
        if (!order.is(Op::order) || order[1].depends_on(axis)) continue;
        place = order[0];
        for (const bool is_negated : {false, true}) {
            const Expr own = substitute(body, places);
            if ((is_negated ? -own : own) != order[1]) continue;
            const Expr sorted = ranked(Op::sorted, order[0], order[1], order[2], order[3]);
            return is_negated ? -sorted : sorted;
        }
        break;
    }
    return std::nullopt;
}

class Reader {
public:
    Reader(const json& graph, Replacements aliases) : graph_(graph), aliases_(std::move(aliases)) {}

    Expr operator()(size_t number) {
        if (const auto known = values_.find(number); known != values_.end()) return known->second;
        const Expr value = build(graph_.at("nodes").at(number));
        return values_[number] = value;
    }

    Exprs all(const json& numbers) {
        Exprs values;
        for (const size_t number : numbers) values.push_back((*this)(number));
        return values;
    }

private:
    Expr aliased(Expr symbol) const { return aliases_.contains(symbol) ? aliases_.at(symbol) : symbol; }

    Expr element_at(const json& node) {
        Replacements places;
        for (size_t i = 0; i < node[2].size(); ++i)
            places[(*this)(node[2][i])] = convert(Type::integer, (*this)(node[3][i]));
        const Expr body = (*this)(node[1]);
        const std::optional<Expr> sorted = as_sorted(body, places);
        return sorted ? *sorted : substitute(body, places);
    }

    Expr build(const json& node) {
        const std::string kind = node[0];
        const auto operand = [&](size_t i) { return (*this)(node.at(i)); };
        const auto text = [&](size_t i) { return node.at(i).get<std::string>(); };
        if (kind == "number") {
            const double value = parse_number(text(2)).value_or(0);
            const bool is_long = text(1) == "integer" && std::abs(value) >= 0x1p31;
            return convert(is_long ? Type::wide : type_named(text(1)), value);
        }
        if (kind == "size") return aliased(size_symbol(text(1)));
        if (kind == "symbol") return aliased(symbol(text(2), type_named(text(1))));
        // Below 0, these ordinals stay clear of the axes that `free_axis` hands out.
        if (kind == "axis")
            return Expr(
                Node{Op::axis, Type::integer, {convert(Type::integer, operand(1))}, -1 - node[2].get<double>()});
        if (kind == "load") return load(text(1), dtype_of(text(1)), operand(2));
        if (kind == "at") return element_at(node);
        if (kind == "call") return call(text(1), operand(2)).value_or(0);
        if (kind == "narrow") return narrow(dtype_named(text(1)), operand(2));
        // What is computed from indices alone fits 32 bits, although PyTorch gives it 64.
        if (kind == "convert")
            return convert(text(1) == "wide" && !operand(2)->reads ? Type::integer : type_named(text(1)), operand(2));
        if (kind == "arg") return arg_extreme(op_named(text(1)), operand(2), operand(3));
        if (kind == "reduce")
            return reduce(op_named(text(1)), operand(2), operand(3), convert(Type::integer, operand(4)));
        if (kind == "sorted" || kind == "order")
            return ranked(op_named(kind), operand(2), operand(3), operand(4), operand(5));
        if (kind == "pow") return power(operand(1), operand(2));
        if (kind == "floordiv") return floor_quotient(operand(1), operand(2));
        if (kind == "truncdiv") return truncated_quotient(operand(1), operand(2));
        return apply(op_named(kind), all(json(node.begin() + 1, node.end())));
    }

    [[nodiscard]] DType dtype_of(const std::string& name) const {
        const json& tensors = graph_.at("tensors");
        const auto is_it = [&](const json& tensor) { return tensor.at("name") == name; };
        return dtype_named(std::find_if(tensors.begin(), tensors.end(), is_it)->at("dtype"));
    }

    const json& graph_;
    Replacements aliases_;
    std::map<size_t, Expr> values_;
};

bool is_signed_symbol(Expr each) { return each.is(Op::symbol) && each.is_whole() && each->value == 0; }

/// Of two equal things, the more permanent stays: anything before a symbol, sizes before attributes, the earlier size.
std::ptrdiff_t permanence(Expr side, const json& graph) {
    if (!side.is(Op::symbol)) return 1;
    const json& nodes = graph.at("nodes");
    return nodes.begin() - std::find(nodes.begin(), nodes.end(), json{"size", side->name});
}

/// Where a guard equates a symbol with something else, that takes its place. So equal sizes make equal axes.
Replacements aliases_in(const json& graph, Trace& trace) {
    Reader plain(graph, {});
    Replacements aliases;
    for (const Expr guard : plain.all(graph.at("guards"))) {
        if (!guard.is(Op::eq) || guard[0]->type != guard[1]->type) continue;
        Exprs sides = {replace(guard[0], aliases), replace(guard[1], aliases)};
        if (permanence(sides[1], graph) < permanence(sides[0], graph)) std::swap(sides[0], sides[1]);
        if (!sides[0].is(Op::symbol) || sides[0] == sides[1] || aliases.contains(sides[0])) continue;
        const bool is_circular = std::ranges::count(in_order({sides[1]}), sides[0]) > 0;
        (is_circular ? trace.graph.guards : trace.ties).push_back(is_circular ? is_equal(sides[0], sides[1]) : guard);
        for (auto& [symbol, value] : aliases) value = replace(value, {{sides[0], sides[1]}});
        aliases[sides[0]] = sides[1];
    }
    // An attribute that counts something is a size like any other.
    for (const json& node : graph.at("nodes")) {
        for (const Expr count :
             node[0] == "axis" ? find_all({replace(plain(node[1]), aliases)}, is_signed_symbol) : Exprs()) {
            if (trace.example.at(count->name) < 0) continue;
            trace.graph.guards.push_back(is_at_most(0, count));
            for (auto& [symbol, value] : aliases) value = replace(value, {{count, size_symbol(count->name)}});
            aliases[count] = size_symbol(count->name);
        }
    }
    return aliases;
}

Store store_in(const json& entry, Reader& read, const Graph& graph) {
    const Tensor& tensor = graph.tensor(entry.at("tensor"));
    const Exprs traced = read.all(entry.at("axes"));
    Exprs shape;
    std::ranges::transform(traced, std::back_inserter(shape), extent_of);
    Store store{tensor.name, axes_for(shape), read(entry.at("offset")), read(entry.at("value")),
                !entry.at("combine").is_null()};
    if (store.scatters && entry.at("combine") != "replace") store.combine = op_named(entry.at("combine"));
    // Storing a real rounds it anyway.
    if (store.value.is(Op::narrow) && store.value->dtype == tensor.dtype && !store.value.is_whole())
        store.value = store.value[0];
    store.value = convert(type_of(tensor.dtype), store.value);
    Replacements axes;
    for (size_t i = 0; i < traced.size(); ++i) axes[traced[i]] = store.axes[i];
    return changed(store, [&](Expr each) { return substitute(each, axes); });
}

/// An output that is a mere copy of a workspace takes its place.
void scatter_into_outputs(Graph& graph) {
    for (const Store& copy : std::vector(graph.stores)) {
        const Tensor output = graph.tensor(copy.tensor);
        const Exprs loads = find_all({copy.value}, [](Expr each) { return each.is(Op::load); });
        if (output.role != Tensor::Role::output || loads.size() != 1) continue;
        const Tensor source = graph.tensor(loads.front()->name);
        if (source.role != Tensor::Role::workspace || source.dtype != output.dtype ||
            source.elements() != output.elements() || copy.value != load(source.name, source.dtype, copy.offset))
            continue;
        std::erase(graph.stores, copy);
        std::erase_if(graph.tensors, [&](const Tensor& tensor) { return tensor.name == source.name; });
        const auto redirect = [&](Expr each) {
            Node node = *each;
            if (each.is(Op::load) && node.name == source.name) node.name = output.name;
            return Expr(std::move(node));
        };
        for (Store& store : graph.stores) {
            if (store.tensor == source.name) store.tensor = output.name;
            store = changed(store, [&](Expr each) { return rewrite(each, redirect); });
        }
    }
}

}  // namespace

void read_graph(const json& graph, Trace& trace) {
    Reader read(graph, aliases_in(graph, trace));
    for (const Expr guard : read.all(graph.at("guards"))) {
        for (const Expr part : find_outermost({guard}, [](Expr each) { return !each.is(Op::both); })) {
            if (!part.is_number(1) && std::ranges::count(trace.graph.guards, part) == 0)
                trace.graph.guards.push_back(part);
        }
    }
    for (const json& tensor : graph.at("tensors")) {
        const auto role = tensor.at("role") == "input"    ? Tensor::Role::input
                          : tensor.at("role") == "output" ? Tensor::Role::output
                                                          : Tensor::Role::workspace;
        if (role == Tensor::Role::input && tensor.at("dtype") == "float64")
            trace.obstacle = "the vector unit has no float64";
        trace.graph.add(role, tensor.at("name"), dtype_named(tensor.at("dtype")), read.all(tensor.at("shape")));
    }
    for (const json& store : graph.at("stores")) trace.graph.stores.push_back(store_in(store, read, trace.graph));
    if (trace.graph.stores.empty()) trace.obstacle = "it returns no tensor";
    scatter_into_outputs(trace.graph);
}

}  // namespace asctune::generator
