#include "src/optimise/generate/print/map_code.h"
#include "src/optimise/generate/print/names.h"
#include "src/optimise/generate/schedule/allocation.h"
#include "src/optimise/generate/schedule/vector_form.h"
#include "src/support/templates.h"

namespace asctune::generator {
namespace {

class FunctionWriter {
public:
    FunctionWriter(const Step& step, const TileLayout& layout, const StepNames& names)
        : step_(step), layout_(layout), names_(names) {
        for (const Expr node : step.nodes) {
            for (const Expr operand : operands_of(node)) ++uses_[operand];
        }
        for (const Held& output : step.outputs) ++uses_[output.value];
    }

    MapCode write(const std::string& name) {
        Strings targets;
        for (const Held& output : step_.outputs) targets.push_back(pointer_to(output));
        const auto store_if_ready = [&](Expr value) {
            for (size_t i = 0; i < targets.size(); ++i) {
                if (step_.outputs[i].value != value) continue;
                lines_[kEachStep].push_back(fmt::format("Store({} + at, {}, mask);", targets[i], register_of(value)));
                release(value);
            }
        };
        for (const Held& input : step_.inputs) store_if_ready(input.value);
        std::set<Expr> absorbed;
        for (const Expr node : step_.nodes) {
            if (const std::optional<Expr> inner = fused_operand(node)) absorbed.insert(*inner), fused_[node] = *inner;
        }
        for (const Expr node : step_.nodes) {
            if (absorbed.contains(node)) continue;
            fused_.contains(node) ? compute_fused(node, fused_.at(node)) : compute(node);
            store_if_ready(node);
        }
        return finish(name);
    }

private:
    /// Where a value is set: before all loops, for each line, or for each register of a line.
    enum When : uint8_t { kOnce, kEachLine, kEachStep };

    struct Register {
        std::string name;
        When when = kEachStep;
        std::optional<size_t> number;  ///< In the pool of its type, unless it must last through a loop.
    };

    [[nodiscard]] static Exprs operands_of(Expr node) { return node.is(Op::axis) ? Exprs() : node->operands; }
    [[nodiscard]] bool is_scalar(Expr value) const { return layout_.domains.at(value) == Domain::uniform; }

    std::string pointer_to(const Held& held) {
        const StepNames::Place place = names_.place(held);
        if (place.type.ends_with("Type") && std::ranges::count(types_, place.type) == 0) types_.push_back(place.type);
        arguments_.push_back(fmt::format("AddressOf({})", place.tensor));
        const std::string name = own_names_.take(place.label);
        parameters_.push_back(fmt::format("__ubuf__ {}* {}", place.type, name));
        return name;
    }

    std::string scalar_for(Expr value) {
        const auto [code, label] = names_.scalar(value);
        if (value.is(Op::number)) return code;
        if (scalars_.contains(value)) return scalars_.at(value);
        arguments_.push_back(code);
        const std::string name = scalars_[value] = own_names_.take(label);
        parameters_.push_back((value.is_whole() ? "int32_t " : "float ") + name);
        return name;
    }

    std::string take_register(Expr value, When when) {
        const auto type = value->type;
        Register fresh{.when = when};
        if (when == kEachStep) fresh.number = pools_[type].take();
        std::string& name = fresh.number ? pooled_[{type, *fresh.number}] : fresh.name;
        if (name.empty()) declared_[type].push_back(name = fmt::format("v{}", count_++));
        fresh.name = name;
        return (registers_[value] = fresh).name;
    }

    void release(Expr value) {
        const auto held = registers_.find(value);
        if (--uses_[value] == 0 && held != registers_.end() && held->second.number)
            pools_[value->type].give_back(*held->second.number);
    }

    /// Loads an input when it is first needed. `as` is what the register then stands for.
    std::string load(Expr input, Expr as) {
        const Domain domain = layout_.domains.at(input);
        const bool is_per_line = domain == Domain::line && step_.domain != Domain::line;
        const When when = domain == Domain::uniform ? kOnce : is_per_line ? kEachLine : kEachStep;
        const std::string name = take_register(as, when);
        if (when == kOnce) {
            lines_[when].push_back(fmt::format("Reg::Duplicate({}, {});", name, scalar_for(input)));
            return name;
        }
        is_flat_ &= domain == step_.domain;
        const std::string pointer = pointer_to(*std::ranges::find(step_.inputs, input, &Held::value));
        lines_[when].push_back(is_per_line ? fmt::format("LoadOne({}, {} + line);", name, pointer)
                                           : fmt::format("Load({}, {} + {}, mask);", name, pointer,
                                                         domain == step_.domain ? "at" : "i * kLanes"));
        return name;
    }

    std::string register_of(Expr value) {
        return registers_.contains(value) ? registers_.at(value).name : load(value, value);
    }

    /// The operand that one instruction computes along with the node: a product before a constant is added, or a
    /// difference in `exp`.
    [[nodiscard]] std::optional<Expr> fused_operand(Expr node) const {
        constexpr std::ptrdiff_t kMostConstants = 20;  // Each takes a register.
        const auto is_own = [&](Expr each) { return uses_.at(each) == 1 && std::ranges::count(step_.nodes, each) > 0; };
        if (node.is(Op::exp) && node[0].is(Op::sub) && is_own(node[0])) return node[0];
        const auto constants = std::ranges::count_if(uses_, [&](const auto& entry) { return is_scalar(entry.first); });
        // Where two values cancel, a product that is not rounded would give other digits than the reference has.
        const bool is_step_of_polynomial =
            node.is(Op::add) && node->type == Type::real && node[1].is(Op::number) && node[0].is(Op::mul);
        return is_step_of_polynomial && is_own(node[0]) && constants <= kMostConstants ? std::optional(node[0])
                                                                                       : std::nullopt;
    }

    void compute_fused(Expr node, Expr inner) {
        Exprs operands = inner->operands;
        if (node.is(Op::add)) operands.push_back(node[1]);
        // Such an instruction overwrites one of its operands, so that must not be needed again.
        const auto is_spent = [&](Expr each) {
            return !is_scalar(each) && (register_of(each), registers_.at(each).number) && uses_.at(each) == 1;
        };
        const auto spent = std::ranges::find_if(operands, is_spent);
        if (node.is(Op::add) && spent == operands.end()) return compute(inner), compute(node);
        const char* const call = node.is(Op::exp) ? "ExpSub" : "MulDstAdd";
        if (node.is(Op::add)) {
            registers_[node] = registers_.at(*spent);
            operands.erase(spent);
        }
        const std::array names = {register_of(operands[0]), register_of(operands[1])};
        for (const Expr operand : operands) release(operand);
        const std::string target = node.is(Op::add) ? registers_.at(node).name : take_register(node, kEachStep);
        lines_[kEachStep].push_back(fmt::format("Reg::{}({}, {}, {}, mask);", call, target, names[0], names[1]));
    }

    void compute(Expr node) {
        if (node.is(Op::axis)) {
            is_flat_ &= step_.domain != Domain::ranked;
            const std::string first = scalar_for(node);
            return lines_[kEachStep].push_back(fmt::format("Reg::Arange({}, static_cast<int32_t>({} + i * kLanes));",
                                                           take_register(node, kEachStep), first));
        }
        if (is_pinned(node) && node->type != Type::truth) {
            load(node[0], node);
            return release(node[0]);
        }
        const bool takes_scalar = node->operands.size() == 2 && is_scalar(node[1]);
        Strings operands;
        When when = kOnce;
        for (const Expr operand : node->operands) {
            operands.push_back(takes_scalar && operand == node[1] ? scalar_for(operand) : register_of(operand));
            if (!is_scalar(operand)) when = std::max(when, registers_.at(operand).when);
        }
        for (const Expr operand : node->operands) release(operand);
        // Masks that last through a loop are scarce, so only those of scalars are made before it.
        if (when != kOnce || !is_pinned(node)) when = kEachStep;
        if (is_pinned(node)) operands.emplace_back("0.0f");
        if (node.is(Op::select)) std::ranges::rotate(operands, operands.begin() + 1);
        if (!node.is(Op::select)) operands.emplace_back(when == kOnce ? "all" : "mask");
        needs_all_ |= when == kOnce;
        const std::string call =
            is_pinned(node) ? "Compares<float, CMPMODE::NE>" : call_name(node, takes_scalar, npu::Arch::dav3510);
        lines_[when].push_back(fmt::format("Reg::{}({}, {});", call, take_register(node, when), join(operands, ", ")));
    }

    MapCode finish(const std::string& name) {
        Strings before;
        for (const auto& [type, registers] : declared_)
            before.push_back(fmt::format("{} {};",
                                         type == Type::real    ? "Floats"
                                         : type == Type::truth ? "Reg::MaskReg"
                                                               : "Ints",
                                         join(registers, ", ")));
        if (needs_all_) before.emplace_back("Reg::MaskReg all = Reg::CreateMask<float>();");
        std::ranges::copy(lines_[kOnce], std::back_inserter(before));
        is_flat_ |= step_.domain == Domain::line || step_.domain == Domain::lane;
        parameters_.emplace_back(is_flat_ ? "uint32_t width" : "uint16_t lines, uint32_t width, uint32_t pitch");
        arguments_.push_back(fmt::format(
            fmt::runtime(is_flat_ ? "{0}.Flat().width" : "static_cast<uint16_t>(tile.lines), {0}.width, {0}.pitch"),
            names_.shape));
        const std::string function =
            render("generate/vector_function.h.in",
                   {{"name", name},
                    {"type_parameters", types_.empty() ? "" : "typename " + join(types_, ", typename ")},
                    {"parameters", join(parameters_, ", ")},
                    {"is_flat", is_flat_},
                    {"before", indented(before, 1)},
                    {"each_line", indented(lines_[kEachLine], 2)},
                    {"each_step", indented(lines_[kEachStep], is_flat_ ? 2 : 3)}});
        return {function, fmt::format("asc_vf_call<{}{}>({});", name,
                                      types_.empty() ? "" : "<" + join(types_, ", ") + ">", join(arguments_, ", "))};
    }

    const Step& step_;
    const TileLayout& layout_;
    const StepNames& names_;
    Names own_names_;
    Strings types_;
    Strings parameters_;
    Strings arguments_;
    std::array<Strings, 3> lines_;
    std::map<Expr, int> uses_;
    std::map<Expr, Expr> fused_;
    std::map<Expr, std::string> scalars_;
    std::map<Expr, Register> registers_;
    std::map<Type, Pool> pools_;
    std::map<std::pair<Type, size_t>, std::string> pooled_;
    std::map<Type, Strings> declared_;
    int count_ = 0;
    bool is_flat_ = true;  ///< No operand repeats, so the lines and their gaps count as one.
    bool needs_all_ = false;
};

}  // namespace

MapCode vector_function(const Step& step, const TileLayout& layout, const StepNames& names, const std::string& name) {
    return FunctionWriter(step, layout, names).write(name);
}

}  // namespace asctune::generator
