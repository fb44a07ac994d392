// Lets one iteration take several short rows. Each statement runs for all of them, where it can as one call, so that
// they share its latency, its waits and the round trip through the scalar unit.
#include "src/optimise/rewrites/analysis/reductions.h"
#include "src/optimise/rewrites/analysis/row_work.h"
#include "src/optimise/rewrites/catalogue.h"
#include "src/optimise/rewrites/editing/fit_test.h"
#include "src/optimise/rewrites/editing/folding.h"
#include "src/optimise/rewrites/editing/offers.h"

namespace asctune {
namespace {

using Kind = Node::Kind;

constexpr int64_t kBytesPerStep = 8192;

/// Whether one burst for each row does it: the rows follow each other in GM, or the cores take them in turn.
bool is_even_copy(const Operation& copy, const Loop& loop) {
    const auto bytes = bytes_of_copy(copy);
    if (!bytes || !(*copy.node)[0].template_arguments.empty()) return false;
    const Type& amount = *copy.instance->arguments()[2].type;
    const Value& global = copy.arguments[copy.is_load() ? 1 : 0];
    const Polynomial stride = global.number.factor_of(loop.iteration) * size_of(global.element);
    return (copy.name == "DataCopy" ? amount.is_integer() : amount.is_api({"DataCopyExtParams"})) &&
           size_of(global.element).number() && (stride == *bytes || stride == *bytes * block_count());
}

class Widener {
public:
    Widener(Editor& editor, const Trace& trace, const Loop& loop, const RowWork& work)
        : editor_(editor),
          trace_(trace),
          loop_(loop),
          work_(work),
          batch_type_(editor.function("row step")),
          buffer_type_(editor.function("row buffer")),
          batch_(editor.variable("row step")),
          row_(editor.variable("r")) {
        for (const Node* buffer : work.buffers) names_[buffer] = editor.variable(buffer->name + " rows");
    }

    void write(const Subject& subject, const CountedLoop& counted) {
        for (const Operation* call : work_.calls) editor_.instead(*call->node, for_all_rows(*call));
        for (const Node* statement : work_.data_statements) editor_.instead(*statement, for_all_data(*statement));
        step_over_rows(counted);
        const Node& first = *work_.buffers.front();
        const std::string limit =
            editor_.constant(first, "bytes per step", kBytesPerStep, "Shorter rows share an iteration.");
        Json reductions = Json::array();
        for (const std::string& kind : reductions_) {
            Json& entry = reductions.emplace_back(
                Json{{"kind", kind}, {"combine", combining_call(kind)}, {"orders", kind != "Sum"}});
            if (subject.chip.arch == npu::Arch::dav2201)
                entry["alone"] = declare_folded_reduction(editor_, first, kind);
        }
        editor_.at_file_level(first, "row_step.h.in",
                              {{"step", batch_type_},
                               {"buffer", buffer_type_},
                               {"limit", limit},
                               {"loads", loads_},
                               {"stores", stores_},
                               {"reduces", !reductions_.empty()},
                               {"reductions", reductions}});
        make_room(subject);
    }

private:
    [[nodiscard]] const std::string& rows_of(const Value& tensor) const { return names_.at(tensor.memory.declaration); }

    /// Each tensor and datum of the statement, as that of one row.
    [[nodiscard]] std::map<const Node*, std::string> in_one_row(const Node& statement) const {
        std::map<const Node*, std::string> changes;
        const auto take_row = [&](const Node& tensor, const Value& value) {
            if (!work_.has_rows(value)) return;
            need(!work_.values.has_datum(tensor), phrase("the tensor at line {} lies elsewhere in each row",
                                                         "第 {} 行的 tensor 位置逐行不同", tensor.line));
            changes[&tensor] = fmt::format("{}.At({}, {})", rows_of(value), tensor.text, row_);
        };
        for (const Node* name : work_.values.data_names_in(statement))
            changes[name] = fmt::format("{}[{}]", name->text, row_);
        for (const Operations* some : {&work_.reads, &work_.calls}) {
            for (const Operation* call : *some) {
                if (!call->node->is_inside(statement)) continue;
                if (call->node->object() != nullptr) take_row(*call->node->object(), call->object);
                for (size_t i = 0; i < call->arguments.size(); ++i)
                    take_row(call->node->arguments()[i], call->arguments[i]);
            }
        }
        return changes;
    }

    [[nodiscard]] Strings row_loop(const Strings& body) const {
        Strings lines{fmt::format("for (uint32_t {0} = 0; {0} < {1}.count; ++{0}) {{", row_, batch_)};
        append(lines, indented(body));
        lines.emplace_back("}");
        return lines;
    }

    [[nodiscard]] Strings for_all_data(const Node& statement) const {
        if (statement.kind != Kind::declarations) return row_loop(editor_.lines_of(statement, in_one_row(statement)));
        const Node& variable = statement[0];
        std::string type = written_type(variable);
        if (contains(type, "auto")) type = variable.forms().front()->type->text;
        Strings lines{
            fmt::format("{} {}[{}::kMostRows];", replace_all(type, "const ", ""), variable.name, batch_type_)};
        append(lines, row_loop(split(
                          fmt::format("{}[{}] = {};", variable.name, row_, spelled(variable[0], in_one_row(statement))),
                          "\n")));
        return lines;
    }

    [[nodiscard]] std::string stride_of(const Node& place) const {
        const std::string slope = work_.values.slope_of(place);
        return slope == "1" ? batch_ + ".step" : fmt::format("{}.step * {}", batch_, slope);
    }

    [[nodiscard]] Strings row_by_row(const Operation& call) const {
        std::map<const Node*, std::string> changes = in_one_row(*call.node);
        if (const Node* place = global_operand(call); place != nullptr && work_.values.has_position(*place))
            changes[place] = fmt::format("{}[{} * {}]", operand(*place), row_, stride_of(*place));
        Strings body = editor_.lines_of(*call.node, changes);
        // These may have scratch of their own, which all rows share.
        if (call.name == "Select" || std::ranges::any_of(call.accesses, &Access::may_write))
            body.emplace_back("$PipeBarrier<PIPE_V>();");
        return row_loop(body);
    }

    Strings for_all_rows(const Operation& call) {
        const auto has_rows = [&](const Access& one) {
            return !one.place.memory.is_local() || work_.has_rows(one.place);
        };
        if (!work_.values.has_datum(*call.node) && std::ranges::all_of(call.accesses, has_rows)) {
            if (global_operand(call) != nullptr && is_even_copy(call, loop_)) return {one_copy(call)};
            if (is_plain_reduction(call)) return {one_reduction(call)};
            const auto has_size = [](const Access& one) { return size_of(one.place.element).number().has_value(); };
            if (call.is_elementwise() && std::ranges::all_of(call.accesses, has_size)) return one_call(call);
        }
        return row_by_row(call);
    }

    /// Each of its tensors in UB comes with its buffer.
    [[nodiscard]] Strings arguments_of(const Operation& call) const {
        Strings words;
        for (size_t i = 0; i < call.arguments.size(); ++i) {
            const Node& argument = call.node->arguments()[i];
            words.emplace_back(argument.text);
            if (work_.has_rows(call.arguments[i])) words.push_back(rows_of(call.arguments[i]));
            if (&argument == global_operand(call)) words.push_back(stride_of(argument));
        }
        return words;
    }

    std::string one_copy(const Operation& copy) {
        (copy.is_load() ? loads_ : stores_) = true;
        std::string count = batch_ + ".count";
        // A load that goes by the counter alone can still be prefetched.
        if (const std::string counter = work_.values.counter_at(*copy.node); copy.is_load() && !counter.empty()) {
            count = fmt::format("{}.CountAt({})", batch_, counter);
            counted_alone_.insert(&copy);
        }
        return fmt::format("{}::{}({}, {});", batch_type_, copy.is_load() ? "Load" : "Store", count,
                           join(arguments_of(copy), ", "));
    }

    std::string one_reduction(const Operation& call) {
        const std::string& kind = *reductions_.insert(kind_of_reduction(call)).first;
        Strings words = arguments_of(call);
        words.resize(2 * call.accesses.size() + 1);
        return fmt::format("{}.{}OfRows({});", batch_, kind, join(words, ", "));
    }

    [[nodiscard]] Strings one_call(const Operation& call) const {
        const Node& count = call.node->children.back();
        Strings tests;
        for (size_t i = 0; i < call.arguments.size(); ++i) {
            if (!work_.has_rows(call.arguments[i])) continue;
            const std::string test = fmt::format("{}.IsFilled({}, {})", rows_of(call.arguments[i]),
                                                 call.node->arguments()[i].text, count.text);
            if (std::ranges::count(tests, test) == 0) tests.push_back(test);
        }
        Strings lines{fmt::format("if ({}) {{", join(tests, " && "))};
        append(lines, indented(editor_.lines_of(*call.node,
                                                {{&count, fmt::format("{} * {}.count", operand(count), batch_)}})));
        lines.emplace_back("} else {");
        append(lines, indented(row_by_row(call)));
        lines.emplace_back("}");
        return lines;
    }

    void step_over_rows(const CountedLoop& counted) {
        const Node& loop = *loop_.node;
        editor_.before(loop, {fmt::format("{}.Start({}, {});", batch_, counted.limit.text,
                                          counted.step != nullptr ? counted.step->text : "1")});
        editor_.replace(loop[2], fmt::format("{0} += {1}.step * {1}.capacity", counted.counter.name, batch_));
        const auto only_loads = [&](const Node& statement) {
            const auto needs_count = [&](const Operation& one) {
                return one.is_in(statement) && one.has_data() && !counted_alone_.contains(&one) &&
                       (!one.is_load() || std::ranges::count(work_.calls, &one) > 0);
            };
            return std::ranges::none_of(trace_.in(loop_), needs_count);
        };
        const std::string enter = fmt::format("{}.Enter({});", batch_, counted.counter.name);
        const Node& body = *loop.body();
        editor_.before(body.kind == Kind::block ? *std::ranges::find_if_not(body.children, only_loads) : body, {enter});
    }

    void make_room(const Subject& subject) {
        Operations allocations;
        for (const Node* buffer : work_.buffers) {
            const Node& declaration = buffer->kind == Kind::field ? *buffer : *buffer->parent;
            if (allocations.empty()) editor_.after(declaration, {fmt::format("{} {};", batch_type_, batch_)});
            editor_.after(declaration, {fmt::format("{} {};", buffer_type_, names_.at(buffer))});
            allocations.push_back(&need_allocation(trace_, *buffer));
            const Node& size = allocations.back()->node->children.back();
            editor_.replace(size, fmt::format("{}.Reserve({}, {}.capacity)", names_.at(buffer), size.text, batch_));
        }
        std::string row_bytes;
        Strings for_each_row;
        Strings room{fmt::format("static_cast<int64_t>({})", usable_ub_code(subject, trace_))};
        const auto sort_in = [&](const Allocation& one, const std::string& count, const std::string& bytes) {
            const bool has_rows = std::ranges::count(allocations, one.operation) > 0;
            if (has_rows && row_bytes.empty()) row_bytes = bytes;
            return (has_rows ? for_each_row : room).emplace_back(count == "1" ? bytes : count + " * " + bytes);
        };
        const FitTest test = fit_test(subject, trace_, allocations, sort_in);
        if (!reductions_.empty()) for_each_row.emplace_back("256");
        Strings lines = split(fmt::format("{}.Choose({},\n\t{},\n\t{});", batch_, row_bytes,
                                          join(for_each_row, " +\n\t\t"), join(room, " -\n\t\t")),
                              "\n");
        if (!reductions_.empty()) {
            lines.push_back(fmt::format("if ({0}.canFold) {1}({0}.folded, {0}.capacity * 256);", batch_,
                                        (*allocations.front()->node)[0].text));
        }
        editor_.before(*test.place, lines);
    }

    Editor& editor_;
    const Trace& trace_;
    const Loop& loop_;
    const RowWork& work_;
    std::string batch_type_;
    std::string buffer_type_;
    std::string batch_;
    std::string row_;
    std::map<const Node*, std::string> names_;  ///< Of the object that knows where each buffer's rows lie.
    std::set<const Operation*> counted_alone_;
    std::set<std::string> reductions_;
    bool loads_ = false;
    bool stores_ = false;
};

/// The new state stands beside the buffers, and all changed code must see it there.
void need_one_scope(const Loop& loop, const RowWork& work) {
    const Node& first = *work.buffers.front();
    const auto is_beside = [&](const Node* buffer) {
        return first.kind == Kind::field ? buffer->parent == first.parent : buffer->function() == loop.node->function();
    };
    const auto sees_them = [&](const Operation* call) {
        return first.kind == Kind::field || call->node->is_inside(*loop.node);
    };
    need(std::ranges::all_of(work.buffers, is_beside) && std::ranges::all_of(work.calls, sees_them) &&
             std::ranges::all_of(work.reads, sees_them),
         {"its buffers are passed to other functions", "其 buffer 被传入其他函数"});
}

Proposal widen_loop(const Subject& subject, Editor& editor, const Trace& trace, const Loop& loop) {
    const CountedLoop counted = need_counted(trace, loop);
    need_vector_cores(subject, *trace.kernel);
    const RowWork work = need_row_work(trace, loop, counted);
    need(!work.buffers.empty() && std::ranges::count(work.calls, npu::Pipe::vec, &Operation::pipe) > 0,
         {"it computes nothing on its rows", "循环没有对各行做计算"});
    need_one_scope(loop, work);
    const auto short_calls_us = [](const Launch& launch) {
        const npu::Counters& all = launch.counters;
        const bool has_many =
            all.copies_out >= 4 * uint64_t{launch.blocks} && all.bytes_in * 2 <= all.copies_in * kBytesPerStep;
        return has_many ? launch.aiv_us / 4 : 0;
    };
    need_worth(mean_share(subject, short_calls_us), {"the overhead of calls on short rows", "短行调用的固定开销"});
    Widener(editor, trace, loop, work).write(subject, counted);
    return {
        .what = phrase("Each iteration of the loop over {} computes on several rows", "{} 的循环每次迭代计算多行",
                       name_of_loop(*loop.node)),
        .argument =
            {"No row depends on another, and each has its own room in UB and meets the same calls in the "
             "same order. A sum may round differently, and must still pass the precision rule. Where UB "
             "has no room for more, an iteration takes one row.",
             "各行互不依赖，每行在 UB 中有自己的空间，并按原顺序经过相同的调用。求和的舍入可能不同，仍须通过精度标准。"
             "UB 放不下多行时，每次迭代仍只处理一行。"},
        .needs_separate_buffers = true};
}

}  // namespace

Offer compute_rows(const Subject& subject) {
    Offers offers(subject);
    offers.attempt_loops(moves_data, std::bind_front(widen_loop, std::cref(subject)));
    return offers.finish({"no loop copies data", "没有搬运数据的循环"});
}

}  // namespace asctune
