// Keeps a result in the vector unit where GetValue fetches it only to hand it back, as the number of a Muls or the
// like.
#include "src/optimise/rewrites/analysis/events.h"
#include "src/optimise/rewrites/analysis/loops.h"
#include "src/optimise/rewrites/catalogue.h"
#include "src/optimise/rewrites/editing/fit_test.h"
#include "src/optimise/rewrites/editing/offers.h"

namespace asctune {
namespace {

using Kind = Node::Kind;

Operations reads_in(const Trace& trace, const Loop& loop) {
    return those(trace.in(loop),
                 [](const Operation& one) { return one.name == "GetValue" && one.object.memory.is_local(); });
}

bool reads_results(const Trace& trace, const Loop& loop) {
    const auto is_its_own = [&](const Operation* read) { return read->loops().back() == loop.node; };
    return std::ranges::any_of(reads_in(trace, loop), is_its_own);
}

/// A card has a sqrt of floats, where clang finds the host's sqrt of doubles.
bool is_float(const Node& node) {
    const auto is_double = [](const Node& part) {
        return part.type->is_wide_real() && part.type->bytes > 4 && !part.is(Kind::call, {"sqrt"}) &&
               part.kind != Kind::binary && part.kind != Kind::unary && part.kind != Kind::parentheses;
    };
    return std::ranges::all_of(
        node.forms(), [&](const Node* form) { return form->type->is_wide_real() && form->find(is_double).empty(); });
}

/// The vector pipe's own order then keeps the element right for as long as it is needed.
void need_vector_result(const Trace& trace, const Loop& loop, const Operation& read) {
    const Value& tensor = read.object;
    const auto is_other_writer = [&](const Operation& one) {
        const auto writes_it = [&](const Access& access) {
            return (access.writes || access.may_write) &&
                   (access.place.memory.declaration == tensor.memory.declaration ||
                    access.place.alternative.declaration == tensor.memory.declaration);
        };
        return one.pipe != npu::Pipe::vec && std::ranges::any_of(one.accesses, writes_it);
    };
    need(read.node->kind == Kind::call && read.node->object() != nullptr && tensor.element == "float" &&
             read.arguments.front().number == 0 && (tensor.number == 0 || tensor.number.divided_by(8)) &&
             !tensor.alternates() && read.loops().back() == loop.node &&
             std::ranges::none_of(trace.operations, is_other_writer),
         phrase("line {} does not read the first float of a vector result", "第 {} 行读取的不是向量结果的第一个 float",
                read.node->line));
    need_own_code(trace, loop, read);
}

/// The calls of the statements just before `read` that make the scalar unit wait for the vector unit, by statement.
std::map<const Node*, Operations> waits_before(const Trace& trace, const Operation& read) {
    std::map<const Node*, Operations> waits;
    const Node& block = *read.statement().parent;
    int unmatched = 0;
    for (const Node* statement = &read.statement();
         block.kind == Kind::block && statement-- != block.children.data();) {
        const Operations inside = those(trace.operations, [&](const Operation& one) { return one.is_in(*statement); });
        if (std::ranges::any_of(inside, &Operation::has_data)) break;
        const auto waits_for_vectors = [](const Operation* one) {
            return one->is_full_barrier() || event_of(*one) == "V_S";
        };
        const auto belongs = [&](const Operation* one) { return waits_for_vectors(one) || one->name == "GetTPipePtr"; };
        const auto assigns = [](const Node* code) { return !code->find(&Node::is_assignment).empty(); };
        if (statement->kind != Kind::call || std::ranges::none_of(inside, waits_for_vectors) ||
            !std::ranges::all_of(inside, belongs) || std::ranges::any_of(reachable_from(*statement), assigns))
            continue;
        for (const Operation* one : inside) unmatched += one->name == "SetFlag" ? 1 : one->name == "WaitFlag" ? -1 : 0;
        waits[statement] = inside;
    }
    need(unmatched == 0, phrase("the flags before line {} are no pair", "第 {} 行之前的 flag 不成对", read.node->line));
    return waits;
}

/// Follows each result upwards through the arithmetic on it, until a call takes it.
class Keeper {
public:
    Keeper(Editor& editor, const Trace& trace, const Loop& loop)
        : editor_(editor),
          trace_(trace),
          loop_(loop),
          room_type_(editor.function("number room")),
          number_type_(editor.function("vector number")),
          room_(editor.variable("number room")) {}

    void keep(const Operation& read) {
        editor_.replace(*read.node, fmt::format("{}::FirstOf({}, {})", number_type_, read.node->object()->text, room_));
        ++places_;
        follow(*read.node);
    }

    /// `buffer` is one of those that the results lie in.
    void declare(const Subject& subject, const Node& buffer) {
        const bool flushes = subject.chip.arch == npu::Arch::dav3510;
        Json values{{"room", room_type_},
                    {"number", number_type_},
                    {"places", places_},
                    {"negates", negates_},
                    {"flushes", flushes}};
        if (!root_.empty()) values["root"] = root_;
        for (const auto& [sign, call] : {std::pair{"+", "Add"}, {"*", "Mul"}, {"-", "Sub"}, {"/", "Div"}}) {
            if (!signs_.contains(sign)) continue;
            values["operators"].push_back({{"sign", sign},
                                           {"call", call},
                                           {"commutes", contains("+*", sign)},
                                           {"exact", flushes && *sign == '/'}});
        }
        for (const auto& [call, name] : helpers_) {
            Json& use = values["uses"].emplace_back(Json{{"name", name}, {"call", call}});
            if (call != "Duplicate") use["combine"] = call.substr(0, call.size() - 1);
        }
        editor_.at_file_level(buffer, "vector_number.h.in", values);
        editor_.after(buffer.kind == Kind::field ? buffer : *buffer.parent, {fmt::format("{} {};", room_type_, room_)});
        const Operation& allocation = need_allocation(trace_, buffer);
        const auto as_it_is = [](const Allocation&, const std::string& count, const std::string& bytes) {
            return count == "1" ? bytes : count + " * " + bytes;
        };
        const FitTest test = fit_test(subject, trace_, {&allocation}, as_it_is);
        editor_.before(
            *test.place,
            split(fmt::format("{0}.fits = {1}::kBytes +\n\t{2};\nif ({0}.fits) {3}({0}.buffer, {1}::kBytes);", room_,
                              room_type_, test.condition, (*allocation.node)[0].text),
                  "\n"));
    }

private:
    static Phrase needs_scalar(const Node& node) {
        return phrase("line {} needs the result in the scalar unit", "第 {} 行需要在标量单元中使用该结果", node.line);
    }

    void follow(const Node& value) {
        const Node& user = *value.parent;
        if (!user.is_users && user.is(Kind::call, {"Adds", "Muls", "Duplicate"})) return use(user, value);
        if (!followed_.insert(&user).second) return;
        need(is_float(user) && user.can_be_edited() && runs_once_at_most(user), needs_scalar(user));
        if (user.kind == Kind::variable) return follow_variable(user);
        if (user.is(Kind::binary, {"+", "-", "*", "/"})) {
            signs_.insert(user.name);
            places_ += 2;
        } else if (user.is(Kind::unary, {"-"})) {
            signs_.insert("*");
            negates_ = true;
            ++places_;
        } else if (user.is(Kind::call, {"sqrt", "sqrtf", "Sqrt"}) && !user.is_users && user.arguments().size() == 1) {
            if (root_.empty()) root_ = editor_.function("square root");
            editor_.replace(user[0], root_);
            ++places_;
        } else if (user.kind == Kind::cast) {
            editor_.replace(Edit{user.file, user.begin, value.begin - user.begin}, "(");
            editor_.replace(Edit{user.file, value.end, user.end - value.end}, ")");
        } else {
            need(user.kind == Kind::parentheses, needs_scalar(user));
        }
        follow(user);
    }

    /// An inner loop or a lambda could take more places than there are.
    [[nodiscard]] bool runs_once_at_most(const Node& node) const {
        const Node* outer = node.parent;
        while (!outer->is_loop() && !outer->is_function()) outer = outer->parent;
        return outer == loop_.node || (outer->is_function() && !outer->name.empty());
    }

    void follow_variable(const Node& variable) {
        need(variable.parent->children.size() == 1 && variable.parent->parent->kind == Kind::block &&
                 !variable.is_reference && !variable.text.starts_with("static"),
             needs_scalar(variable));
        editor_.replace(Edit{variable.file, variable.begin, name_offset(variable)},
                        fmt::format("const {} ", number_type_));
        for (const Node* name : variable.function()->uses_of(variable)) follow(*name);
    }

    void use(const Node& call, const Node& number) {
        const size_t count = call.name == "Duplicate" ? 3 : 4;
        const auto takes_floats = [&](const Operation& way) {
            return way.node != &call || (way.accesses.size() == count - 2 && way.arguments.front().element == "float" &&
                                         way.arguments[count - 3].element == "float");
        };
        need(call.arguments().size() == count && &number == &call.arguments()[count - 2] &&
                 call[0].template_arguments.size() < 2 && std::ranges::all_of(trace_.operations, takes_floats),
             needs_scalar(call));
        std::string& helper = helpers_[call.name];
        if (helper.empty()) helper = editor_.function(call.name + " with number");
        editor_.replace(call[0], helper);
    }

    Editor& editor_;
    const Trace& trace_;
    const Loop& loop_;
    std::string room_type_;
    std::string number_type_;
    std::string room_;
    std::string root_;
    std::map<std::string, std::string> helpers_;  ///< By the call that each stands for.
    std::set<std::string> signs_;
    std::set<const Node*> followed_;
    size_t places_ = 0;
    bool negates_ = false;
};

Proposal keep_in_loop(const Subject& subject, Editor& editor, const Trace& trace, const Loop& loop) {
    need_vector_cores(subject, *trace.kernel);
    need_lone_cores(trace);
    need_default_masks(trace);
    need_overlap_to_gain(subject);
    const Operations reads = reads_in(trace, loop);
    const Node& buffer = *reads.front()->object.memory.declaration;
    Ordering order(subject, trace);
    Keeper keeper(editor, trace, loop);
    std::set<const Node*> removed;
    for (const Operation* read : reads) {
        need_vector_result(trace, loop, *read);
        need(buffer.kind == Kind::field || read->node->function() == buffer.function(),
             phrase("{} is passed to other functions", "{} 被传入其他函数", buffer.name));
        keeper.keep(*read);
        order.take_out(*read);
        // The vendor's compiler may have added this wait by itself.
        order.had(*read, {npu::Pipe::vec, npu::Pipe::scalar});
        for (const auto& [statement, calls] : waits_before(trace, *read)) {
            for (const Operation* call : calls) order.drop(*call);
            if (removed.insert(statement).second) editor.instead(*statement, {});
        }
    }
    order.need_nothing_lost();
    keeper.declare(subject, buffer);
    return {
        .what = phrase("Results in the loop over {} no longer go through the scalar unit",
                       "{} 的循环中的结果不再经过标量单元", name_of_loop(*loop.node)),
        .argument =
            {"The vector unit does the same arithmetic on the same floats, and no other data relied on the "
             "waits that go. The last bit may round differently, and must still pass the precision rule. "
             "Where UB has no room, the scalar unit computes as before.",
             "向量单元对相同的 float 做相同的运算，且没有其他数据依赖被删除的同步。末位舍入可能不同，仍须通过精度标准。"
             "UB 没有空间时仍由标量单元计算。"},
        .needs_separate_buffers = may_get_shifted_buffers(subject, trace)};
}

}  // namespace

Offer keep_results(const Subject& subject) {
    Offers offers(subject);
    offers.attempt_loops(reads_results, std::bind_front(keep_in_loop, std::cref(subject)));
    return offers.finish({"no loop reads a result with GetValue", "没有用 GetValue 读取结果的循环"});
}

}  // namespace asctune
