// Folds a long row into one repeat with elementwise calls before it is reduced.
#include "src/optimise/rewrites/analysis/facts.h"
#include "src/optimise/rewrites/analysis/loops.h"
#include "src/optimise/rewrites/analysis/reductions.h"
#include "src/optimise/rewrites/catalogue.h"
#include "src/optimise/rewrites/editing/folding.h"
#include "src/optimise/rewrites/editing/offers.h"

namespace asctune {
namespace {

constexpr int64_t kRepeatBytes = 256;
/// As in the helper, which leaves shorter rows alone.
constexpr int64_t kLeastRepeats = 8;

/// Whether its scratch tensor has room for a repeat, in a buffer that nothing ever reads.
bool can_fold(const Trace& trace, const Operation& call) {
    if (!is_plain_reduction(call)) return false;
    const Value& work = call.arguments[2];
    const auto reads_it = [&](const Operation& other) { return other.reads(work.memory); };
    if (work.memory.kind != Memory::Kind::buffer || work.memory.is_array() || work.alternates() ||
        std::ranges::any_of(trace.operations, reads_it))
        return false;
    const Polynomial size = size_of(work.element);
    const Polynomial folds =
        Polynomial::applied("<", {kLeastRepeats * kRepeatBytes - 1, call.arguments[kCountArgument].number * size});
    const Polynomial room =
        need_allocation(trace, *work.memory.declaration).arguments.back().number - work.number * size;
    return Facts(trace.truths_at(call)).and_also(folds).proves(room - kRepeatBytes);
}

Proposal fold(const Subject& subject, Editor& editor, const Trace& trace) {
    need(subject.chip.arch == npu::Arch::dav2201,
         {"dav-3510's reductions fold by themselves", "dav-3510 的归约本身就会先折叠"});
    need_busy_vector_unit(subject);
    need_known_places(trace);
    need_default_masks(trace);
    std::set<const Node*> changed;
    std::map<std::string, std::string> helpers;
    for (const Operation& call : trace.operations) {
        const auto agrees = [&](const Operation& way) { return way.node != call.node || can_fold(trace, way); };
        if (!can_fold(trace, call) || !std::ranges::all_of(trace.operations, agrees) ||
            !changed.insert(call.node).second)
            continue;
        std::string& helper = helpers[call.name];
        if (helper.empty()) helper = declare_folded_reduction(editor, *call.node, kind_of_reduction(call));
        Strings arguments;
        for (const Node& argument : call.node->arguments().first(kCountArgument + 1))
            arguments.emplace_back(argument.text);
        editor.replace(*call.node, fmt::format("{}({})", helper, join(arguments, ", ")));
    }
    need(!changed.empty(), {"no reduction of a row has a scratch buffer of its own with room for 256 bytes",
                            "没有哪个整行归约带有专用且不小于 256 字节的临时 buffer"});
    return {.what = {fmt::format("Elementwise calls fold long rows before {}", counted(changed.size(), "reduction")),
                     fmt::format("{} 处归约先用逐元素调用折叠长行", changed.size())},
            .argument = {"The terms are the same, and nothing reads the scratch buffer. A sum may round differently, "
                         "and must still pass the precision rule.",
                         "参与归约的元素不变，且没有代码读取临时 buffer。求和的舍入可能不同，仍须通过精度标准。"}};
}

}  // namespace

Offer fold_reductions(const Subject& subject) {
    Offers offers(subject);
    offers.attempt_kernels(std::bind_front(fold, std::cref(subject)));
    return offers.finish();
}

}  // namespace asctune
