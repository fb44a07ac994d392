// Turns a chain of memory-based elementwise calls into one vector function, whose values stay in registers. A reduction
// may end the chain.
#include <regex>

#include "npu/api/calls.h"
#include "src/optimise/rewrites/analysis/reductions.h"
#include "src/optimise/rewrites/analysis/registers.h"
#include "src/optimise/rewrites/catalogue.h"
#include "src/optimise/rewrites/editing/offers.h"

namespace asctune {
namespace {

using Kind = Node::Kind;

/// How many of the call's first arguments are tensors, or 0 if it has no twin on registers.
size_t tensors_of(const Node& call) {
    const bool is_plain = call.kind == Kind::call && call.object() == nullptr && !call.is_users &&
                          call.can_be_edited() && call.find(Kind::call).size() == 1 &&
                          call.find(&Node::is_assignment).empty() &&
                          // Further template arguments choose a precision, an algorithm or the caller's own mask.
                          call[0].template_arguments.size() < 2;
    if (is_plain && call.name == "Cast")
        return call.arguments().size() == 4 && call[0].template_arguments.empty() ? 2 : 0;
    const npu::ApiCall& facts = npu::api_call(call.name);
    // The count follows the operands.
    const bool fuses =
        is_plain && facts.is(npu::ApiCall::kFuses) && call.arguments().size() == facts.operands.size() + 1;
    return fuses ? facts.tensor_count() : 0;
}

bool is_reduction(const Node& call) { return call.is(Kind::call, {"ReduceSum", "ReduceMax", "ReduceMin"}); }

/// Its scratch tensor will not be asked for, so that may come from a call.
bool is_fusable_reduction(const Trace& trace, const Operation& call) {
    const auto is_plain = [&](const Operation& way) {
        const bool fetches_buffer = way.is_in(*call.node) && way.is({"Get"});
        return way.node == call.node ? is_plain_reduction(way) && way.arguments.front().element == "float"
                                     : !reads_last_reduction(way) && (fetches_buffer || !way.is_in(*call.node));
    };
    return is_reduction(*call.node) && !has_effects(*call.node) && std::ranges::all_of(trace.operations, is_plain) &&
           call.node->arguments()[1].find(Kind::call).empty();
}

/// The operand that has the chain's type: for a cast, the one of floats.
size_t wide_operand(const Operation& call) {
    return call.name == "Cast" && call.arguments.front().element != "float" ? 1 : 0;
}

/// Whether it converts between float and a 16-bit float in a way that registers have too.
bool is_fusable_cast(const Operation& call) {
    const size_t wide = wide_operand(call);
    const std::string& narrow = call.arguments[1 - wide].element;
    const std::string& mode = call.node->arguments()[2].enumerator;
    return call.arguments[wide].element == "float" && (narrow == "half" || narrow == "bfloat16_t") &&
           (wide == 0 ? mode == "CAST_NONE" : !mode.empty() && mode != "CAST_ODD" && mode != "CAST_HYBRID");
}

std::string element_of(const Operation& call, size_t operand) {
    const Node* tensor = call.node->arguments()[operand].find(Kind::name).at(0)->declaration;
    const std::string written =
        tensor == nullptr ? "" : template_argument(tensor->text.substr(0, tensor->text.find_first_of("=(")));
    return written.empty() ? call.arguments[operand].element : written;
}

class Fuser {
public:
    Fuser(Editor& editor, const Trace& trace, Nodes chain) : editor_(editor), trace_(trace), chain_(std::move(chain)) {}

    std::string write() {
        const Operation& first = operation_of(*chain_.front());
        element_ = element_of(first, wide_operand(first));
        for (const Node* call : chain_) translate(*call);
        need_no_hidden_overlap();
        for (const std::string& tensor : written_) {
            if (!is_needed_later(tensor)) continue;
            body_.push_back(fmt::format("$Reg::StoreAlign{}({} + i * lanes, {}, mask);",
                                        packing(tensor, "StoreDist::DIST_PACK_B32"), pointer(tensor),
                                        register_of(tensor)));
        }
        if (is_reduction(*chain_.back())) store_total(*chain_.back());
        Strings words;
        for (const Node* call : chain_) words.push_back(call->name);
        const std::string name = editor_.function(words.size() > 3 ? "fused " + chain_.front()->function()->name
                                                                   : join(words, " ") + " fused");
        editor_.at_file_level(*chain_.front(), function(name));
        arguments_.emplace_back(chain_.front()->children.back().text);
        Strings types{element_};
        append(types, narrow_types_);
        editor_.replace({chain_.front()->file, chain_.front()->begin, chain_.back()->end - chain_.front()->begin},
                        fmt::format("asc_vf_call<{}<{}>>({})", name, join(types, ", "), join(arguments_, ", ")));
        return name;
    }

private:
    [[nodiscard]] const Operation& operation_of(const Node& call) const {
        return *std::ranges::find(trace_.operations, &call, &Operation::node);
    }

    static std::string narrow_parameter(size_t index) {
        return index == 0 ? "Narrow" : fmt::format("Narrow{}", index + 1);
    }

    /// The template parameter of the new function that is the tensor's type.
    [[nodiscard]] std::string type_of(const std::string& tensor) const {
        return narrow_.contains(tensor) ? narrow_parameter(narrow_.at(tensor)) : "T";
    }

    /// A 16-bit element takes the lane of a float.
    [[nodiscard]] std::string packing(const std::string& tensor, std::string_view mode) const {
        return narrow_.contains(tensor) ? fmt::format("<{}, $Reg::{}>", type_of(tensor), mode) : "";
    }

    /// Returns the template arguments of the cast on registers. They are those that the cast on tensors has inside.
    std::string note_cast(const Node& call) {
        const size_t narrow = 1 - wide_operand(operation_of(call));
        const std::string type = element_of(operation_of(call), narrow);
        if (std::ranges::count(narrow_types_, type) == 0) narrow_types_.push_back(type);
        narrow_[std::string(call.arguments()[narrow].text)] =
            std::ranges::find(narrow_types_, type) - narrow_types_.begin();
        const std::string& mode = call.arguments()[2].enumerator;
        const std::string rounding = narrow == 1 ? "UNKNOWN" : mode == "CAST_NONE" ? "CAST_RINT" : mode;
        const std::string trait = narrow == 1 ? "exactCast" : lower(rounding.substr(rounding.find('_') + 1)) + "Cast";
        traits_[trait] = fmt::format("$Reg::SatMode::{}, $Reg::MaskMergeMode::ZEROING, $RoundMode::{}",
                                     narrow == 1 ? "UNKNOWN" : "SAT", rounding);
        return fmt::format("<{}, {}, {}>", type_of(std::string(call.arguments()[0].text)),
                           type_of(std::string(call.arguments()[1].text)), trait);
    }

    /// A name inside the new function for an operand such as `xLocal[8]`.
    const std::string& stem(const std::string& tensor) {
        if (!stems_.contains(tensor)) {
            std::string name = words_in(tensor, "[.->( ").at(tensor.starts_with("this") ? 1 : 0);
            while (std::ranges::count(stems_, name, &decltype(stems_)::value_type::second) > 0) name += "Next";
            stems_[tensor] = name;
        }
        return stems_.at(tensor);
    }

    std::string register_of(const std::string& tensor) { return stem(tensor) + "Reg"; }

    std::string pointer(const std::string& tensor) {
        const std::string parameter = fmt::format("__ubuf__ {}* {}Addr", type_of(tensor), stem(tensor));
        const std::string& element = narrow_.contains(tensor) ? narrow_types_[narrow_.at(tensor)] : element_;
        if (std::ranges::count(parameters_, parameter) == 0) {
            parameters_.push_back(parameter);
            arguments_.push_back(fmt::format("(__ubuf__ {}*){}.GetPhyAddr()", element, tensor));
        }
        return stem(tensor) + "Addr";
    }

    /// The register that has the tensor's elements.
    std::string loaded(const std::string& tensor) {
        if (!written_.contains(tensor) && loaded_.insert(tensor).second)
            body_.push_back(fmt::format("$Reg::LoadAlign{}({}, {} + i * lanes);",
                                        packing(tensor, "LoadDist::DIST_UNPACK_B16"), register_of(tensor),
                                        pointer(tensor)));
        return register_of(tensor);
    }

    /// Each lane gathers its own terms. Those beyond the count get one that changes nothing.
    void gather(const Node& reduction) {
        const std::string kind = kind_of_reduction(operation_of(reduction));
        const std::string neutral = kind == "Sum" ? "0.0f" : kind == "Max" ? "-__builtin_inff()" : "__builtin_inff()";
        opening_ = {"$Reg::RegTensor<T> total, terms, neutral;", "$Reg::MaskReg all = $Reg::CreateMask<T>();",
                    fmt::format("$Reg::Duplicate(neutral, {});", neutral),
                    fmt::format("$Reg::Duplicate(total, {});", neutral)};
        const std::string source = loaded(std::string(reduction.arguments()[1].text));
        append(body_, {fmt::format("$Reg::Select(terms, {}, neutral, mask);", source),
                       fmt::format("$Reg::{}(total, total, terms, all);", combining_call(kind))});
    }

    void store_total(const Node& reduction) {
        std::string kind = kind_of_reduction(operation_of(reduction));
        std::ranges::transform(kind, kind.begin(), [](char letter) { return std::toupper(letter); });
        parameters_.emplace_back("__ubuf__ T* result");
        arguments_.push_back(
            fmt::format("(__ubuf__ {}*){}.GetPhyAddr()", element_, operand(reduction.arguments().front())));
        closing_ = {fmt::format("$Reg::Reduce<$Reg::ReduceType::{}>(total, total, all);", kind),
                    "// The result may take the place of an operand. Without elements there is none.",
                    "$Reg::LocalMemBar<$Reg::MemType::VEC_LOAD, $Reg::MemType::VEC_STORE>();",
                    "$Reg::LocalMemBar<$Reg::MemType::VEC_STORE, $Reg::MemType::VEC_STORE>();",
                    "const uint16_t results = repeats > 0;",
                    "for (uint16_t i = 0; i < results; ++i) {",
                    "\t$Reg::StoreAlign<T, $Reg::StoreDist::DIST_FIRST_ELEMENT_B32>(result, total, all);",
                    "}"};
    }

    void translate(const Node& call) {
        static const std::regex kComment("//[^\n]*");
        const std::string& source = editor_.source_of(call);
        const std::string gap = previous_ == nullptr ? "" : source.substr(previous_->end, call.begin - previous_->end);
        need(!contains(gap, "#"), phrase("a directive stands before line {}", "第 {} 行之前有预处理指令", call.line));
        for (auto found = std::sregex_iterator(gap.begin(), gap.end(), kComment); found != std::sregex_iterator();
             ++found)
            body_.push_back(found->str());
        previous_ = &call;
        const std::span<const Node> arguments = call.arguments();
        const std::string conversion = call.name == "Cast" ? note_cast(call) : "";
        if (is_reduction(call)) return gather(call);
        const std::string target(arguments.front().text);
        Strings operands = {register_of(target)};
        for (size_t i = 1; i < tensors_of(call); ++i) operands.push_back(loaded(std::string(arguments[i].text)));
        if (conversion.empty() && arguments.size() == tensors_of(call) + 2) {
            operands.push_back(fmt::format("scalar{}", ++scalars_));
            parameters_.push_back("T " + operands.back());
            arguments_.push_back(fmt::format("static_cast<{}>({})", element_, arguments[2].text));
        }
        written_.insert(target);
        body_.push_back(fmt::format("$Reg::{}{}({}, mask);", call.name, conversion, join(operands, ", ")));
    }

    /// Two names for the same elements are safe if the one that is written is the only one used from then on.
    void need_no_hidden_overlap() {
        std::map<std::string, Value> results;
        std::map<std::string, Value> seen;
        for (const Operation& call : trace_.operations) {
            if (std::ranges::count(chain_, call.node) == 0) continue;
            if (call.node == chain_.front()) results = seen = {};
            // A reduction writes only after the loop.
            const size_t first = is_reduction(*call.node) ? 1 : 0;
            for (size_t i = first == 1 ? 2 : tensors_of(*call.node); i-- > first;) {
                const std::string tensor(call.node->arguments()[i].text);
                const Value& place = call.arguments[i];
                const auto overlaps = [&](const auto& other) {
                    return other.first != tensor &&
                           (other.second.may_lie_in(place.memory) ||
                            (place.alternates() && other.second.may_lie_in(place.alternative)));
                };
                const auto is_shifted = [&](const auto& other) {
                    return overlaps(other) &&
                           (other.second.number != place.number || other.second.element != place.element);
                };
                need(place.memory.is_local() && !place.number.depends_on(Provenance::Kind::carried) &&
                         std::ranges::none_of(results, overlaps) && (i > 0 || std::ranges::none_of(seen, is_shifted)),
                     phrase("{} at line {} may overlap another operand", "第 {1} 行的 {0} 可能与其他操作数重叠", tensor,
                            call.node->line));
                seen[tensor] = place;
                if (i == 0) results[tensor] = place;
                memories_[tensor].insert(place.memory);
                if (place.alternates()) memories_[tensor].insert(place.alternative);
            }
        }
    }

    [[nodiscard]] bool is_needed_later(const std::string& tensor) const {
        return std::ranges::any_of(memories_.at(tensor), [&](const Memory& memory) {
            const auto loads_it = [&](const std::string& other) { return memories_.at(other).contains(memory); };
            const auto reads_it = [&](const Operation& one) {
                // A call that we do not know may read any operand, and a tensor that a loop hands on may be any.
                const auto may_read = [&](const Access& access) {
                    return (access.place.may_lie_in(memory) && (access.reads || access.may_write)) ||
                           (access.place.memory.is_local() &&
                            access.place.number.depends_on(Provenance::Kind::carried));
                };
                return std::ranges::any_of(one.accesses, may_read) && std::ranges::count(chain_, one.node) == 0;
            };
            return memory.kind == Memory::Kind::queue || std::ranges::any_of(loaded_, loads_it) ||
                   std::ranges::any_of(trace_.operations, reads_it);
        });
    }

    [[nodiscard]] Strings function(const std::string& name) const {
        std::string types = "typename T";
        for (size_t i = 0; i < narrow_types_.size(); ++i) types += ", typename " + narrow_parameter(i);
        Strings lines = {
            fmt::format("template <{}>", types),
            fmt::format("__simd_vf__ inline void {}({}, uint32_t count) {{", name, join(parameters_, ", "))};
        for (const auto& [trait, modes] : traits_) {
            append(lines, {fmt::format("\tstatic constexpr $Reg::CastTrait {} = {{", trait),
                           fmt::format("\t\t$Reg::RegLayout::ZERO, {}}};", modes)});
        }
        append(lines, {"\tconstexpr uint32_t lanes = $GetVecLen() / sizeof(T);",
                       "\tconst uint16_t repeats = (count + lanes - 1) / lanes;"});
        std::map<std::string, Strings> registers;
        for (const auto& [tensor, stem] : stems_) registers[type_of(tensor)].push_back(stem + "Reg");
        for (const auto& [type, names] : registers)
            lines.push_back(fmt::format("\t$Reg::RegTensor<{}> {};", type, join(names, ", ")));
        append(lines, indented(opening_));
        append(lines,
               {"\tfor (uint16_t i = 0; i < repeats; ++i) {", "\t\t$Reg::MaskReg mask = $Reg::UpdateMask<T>(count);"});
        append(lines, indented(indented(body_)));
        lines.emplace_back("\t}");
        append(lines, indented(closing_));
        lines.emplace_back("}");
        return lines;
    }

    Editor& editor_;
    const Trace& trace_;
    Nodes chain_;
    const Node* previous_ = nullptr;
    std::string element_;
    Strings narrow_types_;                       ///< As the user's code spells them.
    std::map<std::string, size_t> narrow_;       ///< Which of those a tensor has.
    std::map<std::string, std::string> traits_;  ///< Of the casts, by name.
    std::map<std::string, std::string> stems_;
    std::map<std::string, std::set<Memory>> memories_;
    std::set<std::string> loaded_;
    std::set<std::string> written_;
    Strings parameters_;
    Strings arguments_;
    Strings opening_;
    Strings body_;
    Strings closing_;
    int scalars_ = 0;
};

std::vector<Nodes> ended_at_reductions(const std::vector<Nodes>& runs) {
    std::vector<Nodes> chains;
    for (const Nodes& run : runs) {
        chains.emplace_back();
        for (const Node* call : run) {
            chains.back().push_back(call);
            if (is_reduction(*call)) chains.emplace_back();
        }
    }
    std::erase_if(chains, [](const Nodes& chain) { return chain.size() < 2; });
    return chains;
}

Proposal fuse(const Subject& subject, Editor& editor, const Trace& trace) {
    need_busy_registers(subject);
    need_known_places(trace);
    std::map<const Node*, std::string> shapes;
    for (const Operation& call : trace.operations) {
        if (is_fusable_reduction(trace, call)) {
            shapes[call.node] = fmt::format("{} {}", element_of(call, 1), call.node->arguments()[kCountArgument].text);
        }
        if (tensors_of(*call.node) == 0 || !call.has_data() || call.node->children.back().value == 1) continue;
        if (reads_data(trace, *call.node)) continue;
        const std::string element = element_of(call, wide_operand(call));
        const auto is_same = [&](const Access& access) {
            return access.place.element == call.arguments.front().element || access.place.element.empty();
        };
        // A function template may be reached with several types.
        const auto casts_alike = [&](const Operation& way) {
            return way.node != call.node ||
                   (is_fusable_cast(way) && wide_operand(way) == wide_operand(call) &&
                    element_of(way, 1 - wide_operand(way)) == element_of(call, 1 - wide_operand(call)));
        };
        if (!element.empty() && call.accesses.size() == tensors_of(*call.node) &&
            (call.name == "Cast" ? std::ranges::all_of(trace.operations, casts_alike)
                                 : std::ranges::all_of(call.accesses, is_same)))
            shapes[call.node] = fmt::format("{} {}", element, call.node->children.back().text);
    }
    Strings names;
    std::optional<Refusal> refusal;
    const auto shape_of = [&](const Node& call) { return shapes.contains(&call) ? shapes.at(&call) : ""; };
    for (const Nodes& chain : ended_at_reductions(adjacent_calls(trace, shape_of))) {
        try {
            names.push_back(Fuser(editor, trace, chain).write());
        } catch (const Refusal& reason) {
            refusal = reason;
        }
    }
    need(!names.empty(), refusal ? refusal->reason
                                 : Phrase{"no two elementwise calls of one type and length follow each other",
                                          "没有类型和长度相同且相邻的逐元素调用"});
    return {.what = phrase("Chains of elementwise calls become {}", "逐元素调用链融合为 {}", join(names, ", ")),
            .argument = {"Each element goes through the same instructions in the same order and type. Every result "
                         "that other code reads is still stored. A sum may round differently, and must still pass the "
                         "precision rule.",
                         "每个元素经过的指令、顺序和类型都不变；其他代码会读取的结果仍然写回 "
                         "UB。求和的舍入可能不同，仍须通过精度标准。"}};
}

}  // namespace

Offer fuse_calls(const Subject& subject) {
    Offers offers(subject);
    offers.attempt_kernels(std::bind_front(fuse, std::cref(subject)));
    return offers.finish();
}

}  // namespace asctune
