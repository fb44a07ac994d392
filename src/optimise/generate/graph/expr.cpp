#include "src/optimise/generate/graph/expr.h"

#include <bit>
#include <mutex>
#include <unordered_map>

namespace asctune::generator {
namespace {

auto contents_of(const Node& node) {
    return std::pair(std::tie(node.op, node.type, node.operands, node.name, node.combine, node.dtype),
                     std::bit_cast<uint64_t>(node.value));
}

uint64_t hash_of(const Node& node) {
    std::vector<uint64_t> words = {static_cast<uint64_t>(node.op),      static_cast<uint64_t>(node.type),
                                   static_cast<uint64_t>(node.combine), static_cast<uint64_t>(node.dtype),
                                   std::bit_cast<uint64_t>(node.value), seed_from(node.name)};
    for (const Expr operand : node.operands) words.push_back(operand->hash);
    return seed_from({reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint64_t)});
}

void derive(Node& node) {
    const bool binds = node.op >= Op::reduce;
    node.axes.clear();
    node.reads = binds || node.op == Op::load;
    for (size_t i = binds ? 1 : 0; i < node.operands.size(); ++i) {
        node.axes.insert(node.operands[i]->axes.begin(), node.operands[i]->axes.end());
        if (binds && i == 1) node.axes.erase(node.operands[0]);
        node.reads |= node.operands[i]->reads;
    }
}

}  // namespace

Expr::Expr(int64_t value)
    : Expr(Node{.type = std::in_range<int32_t>(value) ? Type::integer : Type::wide,
                .value = static_cast<double>(value)}) {}

Expr::Expr(double value) : Expr(Node{.type = Type::real, .value = std::isnan(value) ? NAN : value}) {}

Expr::Expr(Node node) {
    // Expressions are small and are shared by all graphs, so they stay until the program ends.
    static std::mutex mutex;
    static std::unordered_multimap<uint64_t, Node> nodes;
    node.hash = hash_of(node);
    const std::scoped_lock lock(mutex);
    for (auto [known, end] = nodes.equal_range(node.hash); known != end; ++known) {
        node_ = &known->second;
        if (contents_of(*node_) == contents_of(node)) return;
    }
    derive(node);
    Node& fresh = nodes.emplace(node.hash, std::move(node))->second;
    node_ = &fresh;
    if (fresh.op == Op::axis) fresh.axes.insert(*this);
}

Expr Expr::operator[](size_t operand) const { return node_->operands.at(operand); }

std::strong_ordering Expr::operator<=>(const Expr& other) const {
    return std::tuple(node_->hash, node_) <=> std::tuple(other->hash, other.node_);
}

bool Expr::is(Op op) const { return node_->op == op; }
bool Expr::is_number(double value) const { return is(Op::number) && node_->value == value; }
bool Expr::is_whole() const { return node_->type == Type::integer || node_->type == Type::wide; }
bool Expr::binds_axis() const { return node_->op >= Op::reduce; }
bool Expr::depends_on(Expr axis) const { return node_->axes.contains(axis); }
bool Expr::is_uniform() const { return node_->axes.empty() && !node_->reads; }

Exprs in_order(const Exprs& roots, const std::function<bool(Expr)>& enters) {
    Exprs order;
    std::set<Expr> seen;
    const std::function<void(Expr)> visit = [&](Expr each) {
        if (!seen.insert(each).second) return;
        if (!enters || enters(each)) std::ranges::for_each(each->operands, visit);
        order.push_back(each);
    };
    std::ranges::for_each(roots, visit);
    return order;
}

Exprs find_all(const Exprs& roots, const std::function<bool(Expr)>& test) {
    Exprs found = in_order(roots);
    std::erase_if(found, std::not_fn(test));
    return found;
}

Exprs find_outermost(const Exprs& roots, const std::function<bool(Expr)>& test) {
    Exprs found = in_order(roots, std::not_fn(test));
    std::erase_if(found, std::not_fn(test));
    return found;
}

}  // namespace asctune::generator
