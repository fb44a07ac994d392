#include "src/optimise/generate/print/tile_kernel.h"

#include "src/optimise/generate/graph/rewrite.h"
#include "src/optimise/generate/print/tile_buffers.h"
#include "src/optimise/generate/schedule/allocation.h"
#include "src/support/templates.h"

namespace asctune::generator {
namespace {

using Role = Buffer::Role;
using Kind = Step::Kind;

void append(Strings& lines, const Strings& more) { lines.insert(lines.end(), more.begin(), more.end()); }

Strings block(const std::string& head, const Strings& body) {
    Strings lines = {head + (head.empty() ? "{" : " {")};
    for (const std::string& line : body) lines.push_back(line.empty() ? "" : "    " + line);
    lines.emplace_back("}");
    return lines;
}

class TileWriter {
public:
    TileWriter(const TileProgram& program, const Graph& graph, npu::Arch arch)
        : program_(program), layout_(program.layout), graph_(graph), arch_(arch), buffers_(program, graph, arch) {}

    KernelCode write() {
        Strings body = {"Inbound in(t.grid.slots);", "Outbound out(t.grid.outSlots);"};
        if (buffers_.has_ramp()) body.emplace_back("ub.ramp.Fill();");
        if (layout_.rank) body.emplace_back("ub.sorter.Fill();");
        body.push_back(fmt::format("Tile<Fold::{}> tile(t.grid);", fold_name()));
        Strings each_tile = outer_indices();
        if (layout_.fold != Fold::none && !layout_.count.is_uniform())
            each_tile.push_back(fmt::format("tile.Shorten({});", buffers_.scalar(layout_.count, "length").text));
        for (const Pass& pass : program_.passes) {
            const Strings lines = pass_code(pass);
            if (pass.when == Pass::When::at_start) append(body, block("", lines));
            if (pass.when == Pass::When::each_tile) append(each_tile, lines);
            if (pass.when == Pass::When::each_piece)
                append(each_tile, block("for (tile.FirstPiece(); tile.HasPiece(); tile.NextPiece())", lines));
        }
        append(body, block("while (tile.Next())", each_tile));
        append(body, {"in.Drain();", "out.Drain();"});
        return finish(body);
    }

private:
    [[nodiscard]] const char* fold_name() const {
        return std::array{"None", "Lanes", "Lines"}.at(static_cast<size_t>(layout_.fold));
    }

    Strings outer_indices() {
        Strings lines;
        Exprs inner;
        for (size_t i = layout_.outer.size(); layout_.outer.size() > 1 && i-- > 0;) {
            std::string code = "tile.outer";
            if (!inner.empty()) code += " / " + buffers_.scalar(product_of_extents(inner), "span").text;
            if (i > 0) code += " % " + buffers_.scalar(extent_of(layout_.outer[i]), "size").text;
            lines.insert(lines.begin(), fmt::format("const int64_t i{} = {};", i, code));
            inner.push_back(layout_.outer[i]);
        }
        return lines;
    }

    /// Places the flags. The vector unit gives a slot back after the last step that reads it, and takes one to write
    /// before the first that does.
    Strings pass_code(const Pass& pass) {
        at_start_ = pass.when == Pass::When::at_start;
        const auto touches = [&](const Step& step, const std::vector<size_t>& copies) {
            const auto is_copied = [&](const Held& held) { return std::ranges::count(copies, held.buffer) > 0; };
            return std::ranges::any_of(step.inputs, is_copied) || std::ranges::any_of(step.outputs, is_copied);
        };
        const Step* last_reader = nullptr;
        for (const Step& step : pass.steps) last_reader = touches(step, pass.copies_in) ? &step : last_reader;
        Strings lines;
        if (!pass.copies_in.empty()) {
            lines.emplace_back(at_start_ ? "in.Acquire();" : "const uint32_t slot = in.Acquire();");
            for (const size_t buffer : pass.copies_in) append(lines, copy_code(buffer));
            lines.emplace_back("in.HandOver();");
            if (last_reader == nullptr) lines.emplace_back("in.Release();");
        }
        bool has_out_slot = false;
        for (const Step& step : pass.steps) {
            if (touches(step, pass.copies_out) && !std::exchange(has_out_slot, true))
                lines.emplace_back("const uint32_t outSlot = out.Acquire();");
            append(lines, step_code(step));
            if (&step == last_reader) lines.emplace_back("in.Release();");
        }
        if (pass.copies_out.empty()) return lines;
        lines.emplace_back("out.HandOver();");
        for (const size_t buffer : pass.copies_out) append(lines, copy_code(buffer));
        lines.emplace_back("out.Release();");
        return lines;
    }

    [[nodiscard]] std::string shape_of(Domain domain) const {
        return at_start_ ? "Shape{1, static_cast<uint32_t>(t.grid.width), t.grid.pitch}" : "tile." + shape_call(domain);
    }

    std::string first_of(const Buffer& buffer, const std::string& line = "tile.line") {
        Replacements at_zero;
        if (layout_.rank) at_zero[*layout_.rank] = 0;
        if (!program_.is_streamed && layout_.fold == Fold::lanes) at_zero[layout_.lane] = 0;
        if (!program_.is_streamed && layout_.fold == Fold::lines && buffer.access.kind != Access::Kind::by_line)
            at_zero[layout_.line] = 0;
        return buffers_
            .scalar(substitute(buffer.access.offset, at_zero),
                    buffers_.interface.pointer(buffer.tensor).name + " offset", line)
            .text;
    }

    std::string staging_line(size_t index) {
        const Buffer& buffer = program_.buffers[index];
        return fmt::format("const Staging {}Staging = {};", buffers_.ring_name(index),
                           buffers_.staging(buffer, first_of(buffer), shape_of(buffer.domain)));
    }

    Strings copy_code(size_t index) {
        const Buffer& buffer = program_.buffers[index];
        const Access& access = buffer.access;
        const bool inward = buffer.role != Role::out;
        const Interface::Pointer pointer = buffers_.interface.pointer(buffer.tensor);
        const bool is_read_once =
            buffer.domain == Domain::full && !at_start_ && access.offset->axes.size() >= layout_.outer.size() + 1 &&
            std::ranges::all_of(layout_.outer, [&](Expr axis) { return access.offset.depends_on(axis); });
        const auto copy = [&](const std::string& local, const std::string& window) {
            return inward ? fmt::format("CopyIn({}, {}, {}{});", local, pointer.name, window,
                                        is_read_once ? ", t.grid.bypassL2" : "")
                          : fmt::format("CopyOut({}, {}, {});", pointer.name, local, window);
        };
        const std::string local = buffers_.place({0, index}).tensor;
        if (access.is_staged()) {
            const std::string statement = copy(local, buffers_.ring_name(index) + "Staging.window");
            return inward ? Strings{staging_line(index), statement} : Strings{statement};
        }
        const std::string shape = shape_of(buffer.domain);
        if (access.kind == Access::Kind::direct) {
            const std::string first = first_of(buffer);
            const std::string stride = access.line_stride.is_number(0)
                                           ? ""
                                           : ", " + buffers_.scalar(access.line_stride, pointer.name + " stride").text;
            return {copy(local, fmt::format("{{{}, {}{}}}", first, shape, stride))};
        }
        const std::string first = first_of(buffer, "row");
        Strings lines = block("for (uint32_t line = 0; line < tile.lines; ++line)",
                              {"const int64_t row = tile.line + line;",
                               copy(fmt::format("{}[line * {}.pitch]", local, shape),
                                    fmt::format("{{{0}, {{1, {1}.width, {1}.pitch}}}}", first, shape))});
        if (inward || !layout_.stores.front().combine) return lines;
        lines.insert(lines.begin(), fmt::format("AscendC::SetAtomicAdd<{}>();", pointer.type));
        lines.emplace_back("AscendC::DisableDmaAtomic();");
        return lines;
    }

    std::pair<std::string, std::string> scalar_operand(Expr value) {
        const std::string code = buffers_.scalar(value, value.is_whole() ? "number" : "scalar").text;
        const bool is_field = value.is_uniform() && !value.is(Op::number);
        return {value.is_whole() && !value.is(Op::number) ? fmt::format("static_cast<int32_t>({})", code) : code,
                is_field             ? code.substr(2)
                : value.is(Op::axis) ? "first"
                                     : "scalar"};
    }

    Strings conversion_code(const Step& step) {
        const bool widens = step.kind == Kind::widen;
        const size_t copied = (widens ? step.inputs : step.outputs).front().buffer;
        const std::string name = widens ? "Widen" : "Narrow";
        std::string to = buffers_.place(step.outputs.front()).tensor;
        std::string from = buffers_.place(step.inputs.front()).tensor;
        if (!program_.buffers[copied].access.is_staged()) {
            const std::string halves =
                step.scratch ? fmt::format(", As<half>({})", buffers_.place({0.0, *step.scratch}).tensor) : "";
            return {fmt::format("{}({}, {}, {}{});", name, to, from, shape_of(step.domain), halves)};
        }
        (widens ? from : to) = fmt::format("ub.{}, {}", buffers_.ring_name(copied), widens ? "slot" : "outSlot");
        const std::string call = fmt::format("{}({}, {}, {}Staging, {}{});", name, to, from, buffers_.ring_name(copied),
                                             shape_of(step.domain), buffers_.has_ramp() ? ", ub.ramp" : "");
        return widens ? Strings{call} : Strings{staging_line(copied), call};
    }

    std::string fold_code(const Step& step) {
        static const std::map<Op, const char*> kNames = {
            {Op::add, "Sum"}, {Op::mul, "Product"}, {Op::min, "Min"}, {Op::max, "Max"}};
        const Expr fold = step.outputs.front().value;
        Strings arguments;
        for (const Held& output : step.outputs) arguments.push_back(buffers_.place(output).tensor);
        arguments.push_back(buffers_.place(step.inputs.front()).tensor);
        if (step.kind == Kind::sort) return fmt::format("ub.sorter.Sort({}, tile);", join(arguments, ", "));
        const std::string scratch = step.scratch ? buffers_.place({fold, *step.scratch}).tensor : "";
        if (step.kind == Kind::scan)
            return fmt::format("Scan<Op::{}>({}, {}, tile);", kNames.at(fold->combine), join(arguments, ", "), scratch);
        arguments.emplace_back("tile");
        if (step.scratch) arguments.push_back(layout_.fold == Fold::lanes ? scratch + ", ub.blocks" : scratch);
        return fmt::format("Reduce<Op::{}, {}>({});", kNames.at(fold->combine), program_.is_streamed,
                           join(arguments, ", "));
    }

    Strings step_code(const Step& step) {
        if (step.kind == Kind::widen || step.kind == Kind::narrow) return conversion_code(step);
        if (step.kind != Kind::map) return {fold_code(step)};
        const StepNames names{[&](const Held& held) { return buffers_.place(held); },
                              [&](Expr value) { return scalar_operand(value); }, shape_of(step.domain)};
        if (arch_ == npu::Arch::dav2201) return {call_on_tensors(step, layout_, names)};
        const MapCode code = vector_function(step, layout_, names, fmt::format("Step{}", ++steps_));
        functions_ += code.function;
        return {code.call};
    }

    /// The members of the shelf's `Form`.
    [[nodiscard]] std::string form_code() {
        uint32_t narrowest = 4;
        std::array<Strings, 2> bytes;
        for (const Buffer& buffer : program_.buffers) {
            if (buffer.tensor.empty()) continue;
            const std::string size = fmt::format("sizeof({})", buffers_.interface.pointer(buffer.tensor).type);
            if (buffer.domain == Domain::full && buffer.role != Role::work)
                bytes.at(buffer.role == Role::out ? 1 : 0).push_back(size);
            if (buffer.domain != Domain::line)
                narrowest = std::min(narrowest, npu::size_of(graph_.tensor(buffer.tensor).dtype));
        }
        const auto sum = [](const Strings& sizes) { return sizes.empty() ? "0" : join(sizes, " + "); };
        const uint32_t reserved = reserved_bytes(program_, arch_);
        return fmt::format("Fold::{}, {}, {}, {}, {}, {}{}", fold_name(), program_.is_streamed, layout_.transposes(),
                           32 / narrowest, sum(bytes[0]), sum(bytes[1]),
                           reserved == 0 ? "" : fmt::format(", {}", reserved));
    }

    [[nodiscard]] std::pair<std::string, Phrase> form_and_summary() const {
        if (layout_.fold == Fold::none)
            return {"map", {"Computes a tile of elements at a time.", "每次计算一个 tile。"}};
        if (layout_.rank) return {"sort", {"Sorts whole rows in UB.", "在 UB 中对整行排序。"}};
        const std::string things = layout_.fold == Fold::lanes ? "rows" : "columns";
        const auto about = [&](const char* en, const char* zh) {
            return Phrase{replace_all(en, "@", things), replace_all(zh, "@", things == "rows" ? "行" : "列")};
        };
        if (!layout_.count.is_uniform())
            return {"parts", about("Reduces each part of long @ by itself.", "将长@分段归约。")};
        if (program_.is_streamed)
            return {"long_" + things, about("Reads @ in pieces, once for each pass.", "分块读取各@，每遍读一次。")};
        return {things, about("Holds whole @ in UB, and reads them once.", "整@放入 UB，只读一次。")};
    }

    KernelCode finish(const Strings& body) {
        const auto [declarations, initialisers] = buffers_.members();
        const auto [form, summary] = form_and_summary();
        const Interface& interface = buffers_.interface;
        KernelCode code{form,
                        summary,
                        "",
                        "",
                        {arch_ == npu::Arch::dav3510 ? "registers.h" : "calls.h"},
                        {},
                        {product_of_extents(layout_.outer), extent_of(layout_.line), extent_of(layout_.lane)},
                        interface.fields()};
        if (layout_.rank) code.grid.push_back(extent_of(*layout_.rank));
        if (layout_.rank) code.headers.emplace_back("sort.h");
        for (const Interface::Pointer& pointer : interface.pointers()) code.tensors.push_back(pointer.tensor);
        Json fields = Json::array();
        for (const Interface::Field& field : interface.fields()) fields.push_back(field.type + " " + field.name);
        code.text = render("generate/tile_kernel.h.in", {{"summary", summary.en},
                                                         {"name", kKernelName},
                                                         {"fields", fields},
                                                         {"form", form_code()},
                                                         {"type_parameters", interface.each_pointer("typename {1}")},
                                                         {"types", interface.each_pointer("{1}")},
                                                         {"initialisers", join(initialisers, ",\n          ")},
                                                         {"buffers", declarations},
                                                         {"functions", functions_},
                                                         {"addresses", interface.each_pointer("GM_ADDR {0}")},
                                                         {"pointers", interface.each_pointer("const void* {0}")},
                                                         {"arguments", interface.each_pointer("(GM_ADDR){0}")},
                                                         {"body", indented(body, 1)}});
        return code;
    }

    const TileProgram& program_;
    const TileLayout& layout_;
    const Graph& graph_;
    npu::Arch arch_;
    TileBuffers buffers_;
    bool at_start_ = false;
    int steps_ = 0;
    std::string functions_;
};

}  // namespace

KernelCode tile_kernel(const TileProgram& program, const Graph& graph, npu::Arch arch) {
    return TileWriter(program, graph, arch).write();
}

}  // namespace asctune::generator
