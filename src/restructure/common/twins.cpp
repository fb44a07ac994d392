#include "src/restructure/common/twins.h"

#include "src/restructure/common/room.h"

namespace asctune {
namespace {

using Kind = Node::Kind;

class TwinMaker {
public:
    TwinMaker(Editor& editor, const Trace& trace, const Loop& loop) : editor_(editor), trace_(trace), loop_(loop) {}

    Twins make(const Nodes& buffers) {
        for (const Node* buffer : buffers) contains(buffer->type, "TBuf<") ? add_buffer(*buffer) : add_placed(*buffer);
        twins_.before.push_back(declare_shared(editor_, loop_, pickers_, *buffers.front(), "int32_t", twins_.side) +
                                " = 0;");
        return twins_;
    }

private:
    [[nodiscard]] std::string pick(std::string_view ping, const std::string& pong) const {
        return fmt::format("{} == 0 ? {} : {}", twins_.side, ping, pong);
    }

    static Phrase out_of_reach(const Node& tensor) {
        return phrase("{} is not a plain tensor that only the loop uses", "{} 不是只供该循环使用的普通 tensor",
                      tensor.name);
    }

    /// The variable gives its name to one inside the loop. `pong_value` is what follows the twin's name.
    void add_variable(const Node& variable, const std::string& pong_value) {
        const auto is_in_loop = [&](const Node* use) { return use->is_inside(*loop_.node); };
        need(variable.kind == Kind::variable && variable.function() == loop_.node->function() &&
                 variable.parent->children.size() == 1 && !variable.is_inside(*loop_.node) &&
                 std::ranges::all_of(variable.function()->uses_of(variable), is_in_loop),
             out_of_reach(variable));
        const std::string ping = editor_.variable(variable.name + " ping");
        const std::string pong = editor_.variable(variable.name + " pong");
        const size_t name_at = name_offset(variable);
        const std::string type = written_type(variable);
        editor_.replace({variable.file, variable.begin + name_at, variable.name.size()}, ping);
        twins_.before.push_back(fmt::format("{} {}{};", type, pong, pong_value));
        twins_.at_top.push_back(fmt::format("{}& {} = {};", type, variable.name, pick(ping, pong)));
    }

    void add_field(const Node& assignment, const std::string& pong_value) {
        const Node* field = assignment.is(Kind::binary, {"="}) ? assignment[0].declaration : nullptr;
        need(field != nullptr && field->kind == Kind::field && assignment.function()->uses_of(*field).size() == 1,
             out_of_reach(assignment[0]));
        const std::string ping = editor_.variable(field->name + " ping");
        const std::string pong = editor_.variable(field->name + " pong");
        editor_.after(*field, {fmt::format("$LocalTensor<{}> {}, {};", template_argument(field->text), ping, pong)});
        editor_.replace(assignment[0], ping);
        editor_.after(assignment, {fmt::format("{} = {};", pong, pong_value)});
        twins_.at_top.push_back(fmt::format("{} = {};", field->name, pick(ping, pong)));
    }

    void add_buffer(const Node& buffer) {
        const std::string pong = editor_.variable(buffer.name + " pong");
        const Node& allocation = *need_allocation(trace_, buffer).node;
        editor_.after(buffer.kind == Kind::field ? buffer : *buffer.parent,
                      {fmt::format("$TBuf<{}> {};", template_argument(buffer.text), pong)});
        editor_.after(allocation, editor_.lines_of(allocation, {{&allocation.arguments().front(), pong}}));
        std::set<const Node*> seen;
        for (const Operation& get : trace_.operations) {
            if (get.object.memory.declaration != &buffer || !get.is({"Get", "GetWithOffset", "AllocTensor"}) ||
                !seen.insert(get.node).second)
                continue;
            const Node& object = *get.node->object();
            need(object.declaration == &buffer, out_of_reach(buffer));
            const std::string pong_value = spelled(*get.node, {{&object, pong}});
            if (get.is_in(*loop_.node)) {
                editor_.replace(object, "(" + pick(object.text, pong) + ")");
                pickers_.push_back(get.node);
            } else if (get.node->parent->kind == Kind::variable) {
                add_variable(*get.node->parent, " = " + pong_value);
            } else {
                add_field(*get.node->parent, pong_value);
            }
        }
    }

    void add_placed(const Node& variable) {
        need(!variable.children.empty() && variable.kind == Kind::variable, out_of_reach(variable));
        const Node& made = variable[0];
        if (!trace_.placed.contains(&variable)) return add_variable(variable, " = " + std::string(made.text));
        if (base_.empty()) place_second_set();
        add_variable(variable, fmt::format("({}, {} + {}, {})", made[0].text, base_, operand(made[1]), made[2].text));
    }

    /// The second set repeats the layout of the first, behind its last tensor.
    void place_second_set() {
        const std::vector<Allocation> all = allocations_of(trace_);
        const auto last = std::ranges::find_if(all, [&](const Allocation& one) {
            return one.address && std::ranges::all_of(all, [&](const Allocation& other) {
                       return other.address &&
                              (*one.address + one.bytes - *other.address - other.bytes).has_no_negative_term();
                   });
        });
        need(last != all.end(),
             {"it is not clear where the tensors end in UB", "无法确定各 tensor 在 UB 中的结束位置"});
        base_ = editor_.variable("pong base");
        twins_.before.push_back(fmt::format("const uint32_t {} = {} + {} * sizeof({});", base_, (*last->call)[1].text,
                                            operand(*last->size), template_argument(last->memory.declaration->text)));
    }

    Editor& editor_;
    const Trace& trace_;
    const Loop& loop_;
    Twins twins_{editor_.variable("buffer side"),
                 {"// Iterations alternate between two sets of buffers, so that copies overlap computation."}};
    Nodes pickers_;
    std::string base_;
};

}  // namespace

Twins make_twins(Editor& editor, const Trace& trace, const Loop& loop, const Nodes& buffers) {
    return TwinMaker(editor, trace, loop).make(buffers);
}

}  // namespace asctune
