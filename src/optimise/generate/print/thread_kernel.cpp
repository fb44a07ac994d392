#include "src/optimise/generate/print/thread_kernel.h"

#include <deque>

#include "src/optimise/generate/print/scalar_code.h"
#include "src/optimise/generate/schedule/threads.h"
#include "src/support/templates.h"

namespace asctune::generator {
namespace {

using Level = Code::Level;

bool is_short_load(Expr value) {
    return value.is(Op::load) && value->type == Type::real && type_of(value->dtype) != Type::real;
}

class ThreadWriter {
public:
    ThreadWriter(const ThreadProgram& program, const Graph& graph, npu::Arch arch)
        : program_(program), graph_(graph), arch_(arch), interface_(graph, "int32_t") {
        for (const Expr root : roots_of(program.stores)) count_uses(root);
    }

    KernelCode write() {
        scopes_.emplace_back();
        open_item();
        std::map<Exprs, std::vector<Store>> by_loops;
        for (const Store& store : program_.stores) by_loops[serial_axes(store)].push_back(store);
        for (const auto& [axes, stores] : by_loops) {
            for (const Expr axis : axes) open_loop(axis, code_of(extent_of(axis), "length"));
            for (const Store& store : stores) add_store(store);
            for (size_t i = 0; i < axes.size(); ++i) close_loop();
        }
        return finish();
    }

private:
    /// The body of a loop, or of the whole thread.
    struct Scope {
        std::set<Expr> axes;
        std::string head;
        Strings lines;
        std::map<Expr, Code> known;
        std::map<Expr, std::string> heaps;
    };

    void count_uses(Expr value) {
        if (value.is_uniform() || uses_[value]++ > 0) return;
        for (const Expr operand : spelled_operands(value)) count_uses(operand);
    }

    [[nodiscard]] Exprs serial_axes(const Store& store) const {
        Exprs axes = store.axes;
        std::erase_if(axes, [&](Expr axis) { return std::ranges::count(program_.parallel, axis) > 0; });
        return axes;
    }

    void open_item() {
        Scope& scope = scopes_.back();
        scope.axes = {program_.parallel.begin(), program_.parallel.end()};
        std::string rest = "item";
        for (size_t i = program_.parallel.size(); i-- > 0;) {
            const std::string name = i == 0 ? rest : fmt::format("i{}", i);
            scope.known[program_.parallel[i]] = {name};
            if (i == 0) break;
            const std::string extent = code_of(extent_of(program_.parallel[i]), "size").text;
            const std::string outer = i == 1 ? "i0" : fmt::format("v{}", values_++);
            scope.lines.push_back(fmt::format("const int32_t {} = {} / {};", outer, rest, extent));
            scope.lines.push_back(fmt::format("const int32_t {} = {} - {} * {};", name, rest, outer, extent));
            rest = outer;
        }
        scope.known[flat_offset(program_.parallel)] = {"item"};
    }

    std::string open_loop(Expr axis, const Code& count) {
        const std::string name = fmt::format("i{}", program_.parallel.size() + scopes_.size() - 1);
        scopes_.push_back({{axis},
                           fmt::format("for (int32_t {0} = 0; {0} < {1}; ++{0}) {{", name, count.within(Level::sum)),
                           {},
                           {{axis, {name}}}});
        return name;
    }

    void close_loop() {
        const Scope loop = scopes_.back();
        scopes_.pop_back();
        add_line(loop.head);
        for (const std::string& line : loop.lines) add_line("    " + line);
        add_line("}");
    }

    void add_line(const std::string& line) { scopes_.back().lines.push_back(line); }

    /// The outermost scope in which all of these axes have their values.
    [[nodiscard]] size_t depth_for(const std::set<Expr>& axes) const {
        size_t depth = scopes_.size() - 1;
        while (depth > 0 && std::ranges::none_of(axes, [&](Expr axis) { return scopes_[depth].axes.contains(axis); }))
            --depth;
        return depth;
    }

    /// Runs `write` as if the loops inside that scope had not begun, so that its lines come before them.
    void at_depth(size_t depth, const std::function<void()>& write) {
        const auto first_hidden = scopes_.begin() + static_cast<std::ptrdiff_t>(depth) + 1;
        std::vector<Scope> hidden(std::make_move_iterator(first_hidden), std::make_move_iterator(scopes_.end()));
        scopes_.erase(first_hidden, scopes_.end());
        write();
        std::ranges::move(hidden, std::back_inserter(scopes_));
    }

    Code code_of(Expr value, const std::string& wish = "") {
        if (value.is(Op::number)) return spell(value, dialect_);
        if (value.is_uniform()) return {interface_.field(value, wish.empty() ? "scalar" : wish)};
        const size_t depth = depth_for(value->axes);
        if (const auto known = scopes_[depth].known.find(value); known != scopes_[depth].known.end())
            return known->second;
        const bool is_hoisted = depth + 1 < scopes_.size();
        Code code;
        at_depth(depth, [&] {
            constexpr size_t kLongestInline = 70;
            code = fresh_code(value);
            // A load stands by itself, so that no choice between values becomes a branch.
            const bool stays_inline =
                uses_[value] <= 1 && !is_hoisted && !value.is(Op::load) && code.text.size() < kLongestInline;
            if (stays_inline || value.is(Op::reduce)) return;
            add_line(fmt::format("const {} v{} = {};", dialect_.type(value->type), values_, code.text));
            code = {fmt::format("v{}", values_++)};
        });
        return scopes_[depth].known[value] = code;
    }

    Code fresh_code(Expr value) {
        if (value.is(Op::reduce)) return reduction_code(value);
        if (is_sort(value)) {
            const std::string heap = heap_for(value);
            return {fmt::format("{}.{}({})", heap, value.is(Op::sorted) ? "Value" : "Place",
                                code_of(value[3], "rank").text)};
        }
        const bool reads_integer = value.is(Op::convert) && is_short_load(value[0]);
        if (!value.is(Op::load) && !reads_integer) return spell(value, dialect_);
        const Expr load = reads_integer ? value[0] : value;
        const std::string offset = code_of(load[0], "offset").text;
        return {fmt::format(fmt::runtime(reads_integer ? "{}[{}]" : "Read({}, {})"),
                            interface_.pointer(load->name).name, offset)};
    }

    void add_merge(const std::string& total, Expr reduction) {
        const Expr placeholder = symbol(total, reduction->type);
        const Code term = code_of(reduction[1]);
        add_line(fmt::format("{} = {};", total, merged(reduction->combine, placeholder, term)));
    }

    /// `first` is a symbol that stands for code.
    static std::string merged(Op combine, Expr first, const Code& second) {
        const Dialect dialect{"int32_t", false, [&](Expr each, const std::string&) {
                                  return each == first ? Code{first->name} : second;
                              }};
        const Type type = first->type;
        if (combine == Op::add || combine == Op::mul)
            return fmt::format("{} {} {}", first->name, combine == Op::add ? '+' : '*',
                               second.within(combine == Op::add ? Level::product : Level::unary));
        return spell(Expr(Node{combine, type, {first, symbol("", type)}}), dialect).text;
    }

    Code reduction_code(Expr reduction) {
        static const std::map<Op, const char*> kNames = {
            {Op::add, "sum"}, {Op::mul, "product"}, {Op::min, "least"}, {Op::max, "most"}};
        const std::string total = interface_.names.take(kNames.at(reduction->combine));
        const std::string declaration = fmt::format("{} {} = {};", dialect_.type(reduction->type), total,
                                                    code_of(neutral(reduction->combine, reduction->type)).text);
        // A scan along the loop that is running only takes one more value.
        if (scopes_.size() > 1 && scopes_.back().axes.contains(reduction[0]) && reduction[2] == reduction[0] + 1) {
            at_depth(scopes_.size() - 2, [&] { add_line(declaration); });
            add_merge(total, reduction);
            return {total};
        }
        const Code count = code_of(reduction[2], "length");
        add_line(declaration);
        open_loop(reduction[0], count);
        add_merge(total, reduction);
        close_loop();
        return {total};
    }

    std::string heap_for(Expr sort) {
        if (scopes_.front().heaps.contains(sort[1])) return scopes_.front().heaps.at(sort[1]);
        const std::string heap = interface_.names.take("best");
        at_depth(0, [&] {
            const std::string kept = code_of(extent_of(sort[3]), "kept").text;
            // Neighbouring threads keep their entries side by side, and the scalar unit keeps each heap in one piece.
            const bool interleaves = arch_ == npu::Arch::dav3510;
            const std::string first = interleaves ? "item" : "item * " + kept;
            const auto& [values, places] = program_.heaps.at(sort[1]);
            const Strings arguments = {
                interface_.pointer(values).name + " + " + first, interface_.pointer(places).name + " + " + first,
                interleaves ? code_of(product_of_extents(program_.parallel), "rows").text : "1", kept};
            add_line(fmt::format("Heap<{}> {}({});", dialect_.type(sort[1]->type), heap, join(arguments, ", ")));
            const std::string place = open_loop(sort[0], code_of(sort[2], "length"));
            add_line(fmt::format("{}.Offer({}, {});", heap, code_of(sort[1]).text, place));
            close_loop();
            add_line(fmt::format("{}.Finish({});", heap, code_of(neutral(Op::max, sort[1]->type)).text));
        });
        return scopes_.front().heaps[sort[1]] = heap;
    }

    void add_store(const Store& store) {
        const Code value = code_of(store.value);
        std::string offset = code_of(store.offset, "offset").text;
        const Interface::Pointer target = interface_.pointer(store.tensor);
        if (adds_atomically(store, arch_))
            return add_line(fmt::format("asc_atomic_add({} + {}, Narrowed<{}>({}));", target.name, offset, target.type,
                                        value.text));
        if (store.combine) {
            add_line(fmt::format("const int32_t v{} = {};", values_, offset));
            offset = fmt::format("v{}", values_++);
        }
        const std::string element = fmt::format("{}[{}]", target.name, offset);
        add_line(fmt::format(
            "{} = Narrowed<{}>({});", element, target.type,
            store.combine ? merged(*store.combine, symbol(element, store.value->type), value) : value.text));
    }

    /// The most cores that the scalar unit's stores allow, as code.
    [[nodiscard]] std::string core_limit() {
        Strings addresses;
        for (const Store& store : program_.stores) {
            Exprs axes = program_.parallel;
            std::ranges::copy(serial_axes(store), std::back_inserter(axes));
            if (store.offset != flat_offset(axes)) return "1";
            addresses.push_back(
                fmt::format("reinterpret_cast<uintptr_t>({}) % 64 == 0", interface_.pointer(store.tensor).name));
        }
        return join(addresses, " && ") + " ? UINT32_MAX : 1";
    }

    KernelCode finish() {
        const bool is_simt = arch_ == npu::Arch::dav3510;
        Strings parameters = {interface_.each_pointer("__gm__ {1}* {0}"), "int32_t begin, int32_t end"};
        Strings values = {interface_.each_pointer("(__gm__ {1}*){0}"), "items.begin, items.end"};
        Json fields = Json::array();
        for (const Interface::Field& field : interface_.fields()) {
            fields.push_back(parameters.emplace_back(field.type + " " + field.name));
            values.push_back("t." + field.name);
        }
        Expr work = 0;
        for (const Store& store : program_.stores) work = work + product_of_extents(store.axes);
        for (const Interface::Pointer& pointer : interface_.pointers()) {
            if (graph_.tensor(pointer.tensor).role == Tensor::Role::input)
                work = work + graph_.tensor(pointer.tensor).elements();
        }
        const Phrase summary =
            is_simt ? Phrase{"Each thread computes its elements by itself.", "每个线程独立计算各自的元素。"}
                    : Phrase{"The scalar unit computes each element.", "由标量单元逐元素计算。"};
        KernelCode code{is_simt ? "threads" : "scalar",
                        summary,
                        "",
                        "element::",
                        {is_simt ? "threads.h" : "scalar_loops.h"},
                        {},
                        {product_of_extents(program_.parallel), work},
                        interface_.fields()};
        for (const Interface::Pointer& pointer : interface_.pointers()) code.tensors.push_back(pointer.tensor);
        code.text =
            render("generate/thread_kernel.h.in", {{"summary", summary.en},
                                                   {"name", kKernelName},
                                                   {"simt", is_simt},
                                                   {"fields", fields},
                                                   {"type_parameters", interface_.each_pointer("typename {1}")},
                                                   {"types", interface_.each_pointer("{1}")},
                                                   {"parameters", join(parameters, ", ")},
                                                   {"values", join(values, ", ")},
                                                   {"addresses", interface_.each_pointer("GM_ADDR {0}")},
                                                   {"pointers", interface_.each_pointer("const void* {0}")},
                                                   {"arguments", interface_.each_pointer("(GM_ADDR){0}")},
                                                   {"output", interface_.pointer(program_.stores.front().tensor).name},
                                                   {"shared_lines", is_simt ? "" : core_limit()},
                                                   {"body", indented(scopes_.front().lines, 2)}});
        return code;
    }

    const ThreadProgram& program_;
    const Graph& graph_;
    npu::Arch arch_;
    Interface interface_;
    Dialect dialect_{"int32_t", false, [this](Expr value, const std::string& wish) { return code_of(value, wish); }};
    std::deque<Scope> scopes_;
    std::map<Expr, int> uses_;
    int values_ = 0;
};

}  // namespace

KernelCode thread_kernel(const ThreadProgram& program, const Graph& graph, npu::Arch arch) {
    return ThreadWriter(program, graph, arch).write();
}

}  // namespace asctune::generator
