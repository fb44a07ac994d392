#include "src/optimise/generate/schedule/tile_program.h"

#include "src/optimise/generate/schedule/allocation.h"
#include "src/optimise/generate/schedule/vector_form.h"

namespace asctune::generator {
namespace {

using Role = Buffer::Role;
using Kind = Step::Kind;

bool is_reduction(Expr value) { return value.is(Op::reduce) && !is_scan(value); }

class ProgramMaker {
public:
    ProgramMaker(const TileLayout& layout, const Graph& graph, npu::Arch arch, bool is_streamed, bool keeps)
        : layout_(layout), graph_(graph), on_registers_(arch == npu::Arch::dav3510), keeps_(keeps) {
        program_.layout = layout;
        program_.is_streamed = is_streamed;
        for (const Store& store : layout.stores) survey(store.value);
    }

    TileProgram make() {
        if (layout_.fold == Fold::lanes && !program_.is_streamed && layout_.count.is_uniform()) add_constants();
        int deepest = 0;
        for (const auto& [value, depth] : depths_) deepest = std::max(deepest, depth);
        for (int depth = 0; depth <= deepest; ++depth) add_level(depth, depth == deepest);
        return program_;
    }

private:
    [[nodiscard]] Domain domain_of(Expr value) const { return layout_.domains.at(value); }
    Pass& pass() { return program_.passes.back(); }

    [[nodiscard]] Exprs operands_of(Expr value) const {
        if (domain_of(value) == Domain::uniform || value.is(Op::load) || value.is(Op::axis)) return {};
        return value.binds_axis() ? Exprs{value[1]} : value->operands;
    }

    /// Notes who uses each value, and how many reductions it waits for in turn.
    int survey(Expr value) {
        if (depths_.contains(value)) return depths_.at(value);
        int depth = 0;
        for (const Expr operand : operands_of(value)) {
            depth = std::max(depth, survey(operand));
            users_[operand].insert(value);
        }
        values_.push_back(value);
        return depths_[value] = depth + (is_reduction(value) ? 1 : 0);
    }

    size_t add_buffer(Buffer buffer) {
        program_.buffers.push_back(std::move(buffer));
        return program_.buffers.size() - 1;
    }

    Held hold_in_work(Expr value) { return {value, held_[value] = add_buffer({Role::work, domain_of(value)})}; }

    /// What is the same for all rows, such as a weight, is fetched and prepared once.
    void add_constants() {
        const auto is_constant = [&](Expr value) {
            return domain_of(value) == Domain::lane && value->axes == std::set{layout_.lane} &&
                   value->type != Type::truth && (!value.is(Op::load) || !layout_.loads.at(value).is_staged());
        };
        const auto is_staged = [&](Expr each) {
            return layout_.loads.contains(each) && layout_.loads.at(each).is_staged();
        };
        Exprs constants;
        std::ranges::copy_if(values_, std::back_inserter(constants), [&](Expr value) {
            return is_constant(value) && !std::ranges::all_of(users_[value], is_constant) &&
                   find_all({value}, is_staged).empty();
        });
        if (constants.empty()) return;
        program_.passes.push_back({Pass::When::at_start});
        hold_all(constants);
        std::erase_if(held_, [&](const auto& entry) { return std::ranges::count(constants, entry.first) == 0; });
        copies_.clear();
        lasting_.insert(constants.begin(), constants.end());
    }

    void add_level(int depth, bool is_last) {
        Exprs folds;
        Exprs bodies;
        for (const Expr value : values_) {
            if (!is_reduction(value) || depths_.at(value) != depth + 1) continue;
            folds.push_back(value);
            bodies.push_back(value[1]);
        }
        std::vector<size_t> along;
        std::vector<size_t> others;
        const Domain folded = layout_.fold == Fold::lines ? Domain::line : Domain::lane;
        for (size_t i = 0; i < layout_.stores.size(); ++i) {
            const Domain domain = layout_.domain_of(layout_.stores[i]);
            const bool is_along = domain == Domain::full || domain == folded;
            if (is_along ? depths_.at(layout_.stores[i].value) == depth : is_last)
                (is_along ? along : others).push_back(i);
        }
        if (!folds.empty() || !along.empty()) begin_pass(Pass::When::each_piece);
        std::erase_if(bodies, [&](Expr body) { return is_read_as_copied(body); });
        add_stores(along, bodies);
        for (const Expr fold : folds) add_fold(fold);
        if (!others.empty()) begin_pass(Pass::When::each_tile);
        add_stores(others, {});
        if (!keeps_) std::erase_if(held_, [&](const auto& entry) { return !lasting_.contains(entry.first); });
    }

    void begin_pass(Pass::When when) {
        if (!program_.is_streamed) {
            if (program_.passes.empty() || pass().when == Pass::When::at_start) program_.passes.emplace_back();
            return;
        }
        program_.passes.push_back({when});
        std::erase_if(held_, [&](const auto& entry) { return !lasting_.contains(entry.first); });
    }

    /// Vector functions convert the elements of a copy as they load them.
    [[nodiscard]] bool is_read_as_copied(Expr value) const {
        if (!value.is(Op::load) || held_.contains(value) || layout_.loads.at(value).is_staged()) return false;
        return npu::size_of(value->dtype) == 4 || (on_registers_ && domain_of(value) != Domain::line);
    }

    size_t copy_in(Expr load) {
        const Role role = pass().when == Pass::When::at_start ? Role::work : Role::in;
        if (!copies_.contains(load))
            copies_[load] = add_buffer({role, domain_of(load), load->name, layout_.loads.at(load)});
        if (std::ranges::count(pass().copies_in, copies_.at(load)) == 0) pass().copies_in.push_back(copies_.at(load));
        return copies_.at(load);
    }

    Held operand(Expr value) {
        if (is_read_as_copied(value)) return {value, copy_in(value)};
        hold_all({value});
        return {value, held_.at(value)};
    }

    /// dav-2201 converts bytes by way of halves.
    std::optional<size_t> scratch_for(const Buffer& copied) {
        const bool has_bytes = npu::size_of(graph_.tensor(copied.tensor).dtype) == 1;
        if (on_registers_ || !has_bytes || copied.access.is_staged()) return std::nullopt;
        return add_buffer({Role::work, copied.domain});
    }

    void add_load(Expr load) {
        const size_t copied = copy_in(load);
        if (npu::size_of(load->dtype) == 4 && !layout_.loads.at(load).is_staged()) {
            held_[load] = copied;
            return;
        }
        const std::optional<size_t> scratch = scratch_for(Buffer(program_.buffers[copied]));
        pass().steps.push_back({Kind::widen, domain_of(load), {{load, copied}}, {hold_in_work(load)}, {}, scratch});
    }

    void add_fold(Expr fold) {
        Step step{is_scan(fold) ? Kind::scan : Kind::fold, Domain::full, {operand(fold[1])}, {hold_in_work(fold)}};
        if (is_scan(fold))
            step.scratch = add_buffer({Role::kept, layout_.fold == Fold::lanes ? Domain::line : Domain::lane});
        if (!is_scan(fold) && !on_registers_) step.scratch = add_buffer({Role::work, Domain::full});
        if (!is_scan(fold)) lasting_.insert(fold);
        done_.insert(fold);
        pass().steps.push_back(std::move(step));
    }

    void add_sort(Expr sort) {
        hold_all({sort[1]});
        Step step{Kind::sort, Domain::ranked, {{sort[1], held_.at(sort[1])}}};
        for (const Op op : {Op::sorted, Op::order}) {
            const Expr result(Node{op, op == Op::order ? Type::integer : Type::real, sort->operands});
            step.outputs.push_back({result, held_[result] = add_buffer({Role::work, Domain::ranked})});
            done_.insert(result);
        }
        pass().steps.push_back(std::move(step));
    }

    /// Puts each value into a buffer of 32-bit elements, unless it is in one.
    void hold_all(const Exprs& values) {
        std::map<Domain, Exprs> mapped;
        for (const Expr value : values) {
            if (held_.contains(value)) continue;
            if (value.is(Op::load)) {
                add_load(value);
            } else if (value.binds_axis()) {
                is_sort(value) ? add_sort(value) : add_fold(value);
            } else {
                mapped[domain_of(value)].push_back(value);
            }
        }
        for (const auto& [domain, targets] : mapped) add_map(domain, targets, {});
    }

    void add_stores(const std::vector<size_t>& stores, const Exprs& bodies) {
        std::map<Domain, std::vector<Held>> direct = {{Domain::full, {}}};
        std::vector<Held> converted;
        for (const size_t i : stores) {
            const Store& store = layout_.stores[i];
            const Access& access = layout_.store_accesses[i];
            const Held target{store.value, add_buffer({Role::out, layout_.domain_of(store), store.tensor, access})};
            pass().copies_out.push_back(target.buffer);
            const bool is_direct = !access.is_staged() && on_registers_;
            (is_direct ? direct[layout_.domain_of(store)] : converted).push_back(target);
        }
        for (const Held& target : converted) {
            if (!is_computed_in_place(target)) add_narrowing(target);
        }
        for (const auto& [domain, targets] : direct)
            add_map(domain, domain == Domain::full ? bodies : Exprs(), targets);
    }

    bool is_computed_in_place(const Held& target) {
        const Buffer buffer = program_.buffers[target.buffer];
        if (buffer.access.is_staged() || npu::size_of(graph_.tensor(buffer.tensor).dtype) != 4 ||
            !is_computed(target.value, buffer.domain))
            return false;
        add_call(target.value, target.buffer);
        return true;
    }

    void add_narrowing(const Held& target) {
        hold_all({target.value});
        const Buffer buffer = program_.buffers[target.buffer];
        const std::optional<size_t> scratch = scratch_for(buffer);
        pass().steps.push_back(
            {Kind::narrow, buffer.domain, {{target.value, held_.at(target.value)}}, {target}, {}, scratch});
    }

    [[nodiscard]] bool is_computed(Expr value, Domain domain) const {
        return domain_of(value) == domain && !held_.contains(value) && !value.is(Op::load) && !value.binds_axis();
    }

    void add_call(Expr value, std::optional<size_t> target) {
        Step step{.domain = domain_of(value), .nodes = {value}};
        for (const Expr each : operands_of(value)) {
            if (domain_of(each) != Domain::uniform) step.inputs.push_back(operand(each));
        }
        step.outputs = {target ? Held{value, held_[value] = *target} : hold_in_work(value)};
        pass().steps.push_back(std::move(step));
    }

    /// `held` go to work buffers, and `stored` to the buffers of their copies.
    void add_map(Domain domain, const Exprs& held, const std::vector<Held>& stored) {
        Exprs roots = held;
        for (const Held& target : stored) roots.push_back(target.value);
        const auto is_inside = [&](Expr each) { return is_computed(each, domain); };
        const auto enters = [&](Expr each) { return is_inside(each) && !each.is(Op::axis); };
        const auto is_input = [&](Expr each) { return !is_inside(each) && domain_of(each) != Domain::uniform; };
        if (!on_registers_) {
            for (const Expr each : in_order(roots, enters)) {
                if (is_inside(each)) add_call(each, std::nullopt);
            }
            return hold_all(held);
        }
        Exprs awaited = in_order(roots, enters);
        std::erase_if(awaited, [&](Expr each) { return !is_input(each) || is_read_as_copied(each); });
        hold_all(awaited);
        Step step{.domain = domain, .outputs = stored};
        std::erase_if(
            roots, [&](Expr root) { return !is_inside(root) && std::ranges::count(stored, root, &Held::value) == 0; });
        for (const Expr each : in_order(roots, enters)) {
            if (is_input(each)) step.inputs.push_back(operand(each));
            if (is_inside(each)) step.nodes.push_back(each);
        }
        done_.insert(step.nodes.begin(), step.nodes.end());
        for (const Expr node : step.nodes) {
            if (std::ranges::count(held, node) > 0 || is_worth_keeping(node))
                step.outputs.push_back(hold_in_work(node));
        }
        if (!step.outputs.empty()) pass().steps.push_back(std::move(step));
    }

    [[nodiscard]] bool is_worth_keeping(Expr value) {
        const bool is_cheap = value->type == Type::truth || value.is(Op::convert) || value.is(Op::axis);
        const bool is_needed_later =
            std::ranges::any_of(users_[value], [&](Expr user) { return !done_.contains(user); });
        return keeps_ && !program_.is_streamed && !is_cheap && is_needed_later;
    }

    const TileLayout& layout_;
    const Graph& graph_;
    bool on_registers_;
    bool keeps_;
    TileProgram program_;
    Exprs values_;  ///< Each after its operands.
    std::map<Expr, int> depths_;
    std::map<Expr, std::set<Expr>> users_;
    std::map<Expr, size_t> held_;
    std::map<Expr, size_t> copies_;
    std::set<Expr> done_;
    std::set<Expr> lasting_;  ///< They stay held from one pass to the next.
};

}  // namespace

bool TileProgram::has_node(Op op) const {
    return std::ranges::any_of(
        layout.domains, [&](const auto& entry) { return entry.first.is(op) && entry.second != Domain::uniform; });
}

TileProgram program_for(const TileLayout& layout, const Graph& graph, npu::Arch arch, bool is_streamed, bool keeps) {
    TileProgram program = ProgramMaker(layout, graph, arch, is_streamed, keeps).make();
    allocate_buffers(program, arch);
    return program;
}

}  // namespace asctune::generator
