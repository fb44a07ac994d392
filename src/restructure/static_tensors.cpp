// Puts the shelf's light classes in the place of TPipe, TQue and TBuf, whose set-up is much of a short launch.
#include "src/project/file_kinds.h"
#include "src/restructure/catalogue.h"
#include "src/restructure/common/offers.h"
#include "src/rewrite/tokens.h"
#include "src/shelf/catalogue.h"

namespace asctune {
namespace {

using Kind = Node::Kind;

constexpr auto kHeader = "static_pipe.h";

/// What the vendor allows without a TPipe, under old names and new. Other calls take events or memory from one.
constexpr auto kAllowed =
    "Abs Add AddRelu AddReluCast Adds And Axpy BlockReduceMax BlockReduceMin BlockReduceSum Brcb Cast CastDeq "
    "CastDequant Compare CompareScalar Compares Copy CountLeadingZero CrossCoreSetFlag CrossCoreWaitFlag "
    "DataCacheCleanAndInvalid DataCachePreload DataCopy DataCopyPad DataSyncBarrier DisableDmaAtomic Div Duplicate Exp "
    "FusedMulAdd Gather GatherMask Gatherb GetBlockIdx GetBlockNum GetCmpMask GetDataBlockSizeInBytes GetSubBlockIdx "
    "GetSubBlockNum GetTaskRatio GetTPipePtr GetUserWorkspace InitSocState LeakyRelu Ln Max Maxs Min Mins MrgSort Mul "
    "MulAddDst MulAddRelu MulCast Muls Not Or PairReduceSum PipeBarrier Reciprocal ReduceDataBlock ReducePairElem "
    "ReduceRepeat Relu ResetMask Rsqrt Select SetAtomicAdd SetAtomicMax SetAtomicMin SetAtomicNone SetCmpMask "
    "SetDeqScale SetFlag SetMaskCount SetMaskNorm SetPadValue SetSysWorkspace SetVectorMask ShiftLeft ShiftRight "
    "Sort32 Sqrt Sub SubRelu SubReluCast ToBfloat16 ToFloat Transpose WaitFlag WholeReduceMax WholeReduceMin "
    "WholeReduceSum AlignUp CeilDivision DivCeil GetVecLen";
constexpr auto kAlsoOn3510 =
    "AbsSub Ands CreateVecIndex DeInterleave Divs FusedExpSub Interleave Mull MulsCast Neg Ors Prelu Scatter Subs "
    "SyncAll Truncate VF_CALL";

bool is_allowed(const Node& call, npu::Arch arch) {
    static const Strings kEverywhere = words_in(kAllowed);
    static const Strings kNewer = words_in(kAlsoOn3510);
    const bool is_api = !call.name.empty() && std::isupper(call.name.front()) != 0 && call.object() == nullptr;
    if (!is_api || contains(call[0].text, "Reg::") || contains(call[0].text, "MicroAPI::")) return true;
    // With tensors, this name is a high-level call.
    if (call.name == "Ceil") return call.arguments().size() == 2 && !contains(call[1].type, "Tensor");
    return std::ranges::count(kEverywhere, call.name) > 0 ||
           (arch == npu::Arch::dav3510 && std::ranges::count(kNewer, call.name) > 0);
}

void need_plain_calls(const Subject& subject) {
    const Syntax& syntax = subject.syntax;
    const auto is_device_code = [](const Node& node) {
        return node.kind == Kind::function && contains(node.text, "LocalTensor");
    };
    // Calls inside templates are not all resolved, so what the kernels reach may not be all.
    Nodes functions = syntax.root().find(is_device_code);
    for (const Node* kernel : syntax.root().find(Kind::kernel))
        std::ranges::copy(syntax.reachable_from(*kernel), std::back_inserter(functions));
    for (const Node* function : functions) {
        for (const Node* call : function->kind == Kind::vector_function ? Nodes() : function->find(Kind::call)) {
            if (call->in_macro || syntax.is_users(*call)) continue;
            need(is_allowed(*call, subject.chip.arch),
                 phrase("{} at line {} needs a TPipe", "第 {1} 行的 {0} 依赖 TPipe", call->name, call->line));
            need(call->name != "SetFlag" || !(*call)[1].value,
                 phrase("line {} chooses its own event", "第 {} 行自行指定事件 ID", call->line));
        }
    }
}

/// After the toolkit's header if the file has it, as macros before that may configure it.
Edit include_in(const std::string& file, const std::string& text, const Tokens& tokens) {
    const fs::path path = (fs::path(kShelfFolder) / kHeader).lexically_relative(fs::path(file).parent_path());
    static const std::regex kToolkit(R"(#\s*include\s*["<]kernel_operator\.h.*\r?\n)");
    std::smatch match;
    const size_t offset =
        std::regex_search(text, match, kToolkit) ? match.position() + match.length() : tokens[0].offset;
    return {file, offset, 0, fmt::format("#include \"{}\"{}", path.string(), contains(text, "\r\n") ? "\r\n" : "\n")};
}

std::vector<Edit> renamed_in(const std::string& file, const std::string& text) {
    static const std::map<std::string_view, std::string> kNames = {{"TPipe", "Pipe"},
                                                                   {"TQue", "Queue"},
                                                                   {"TQueBind", "QueueBind"},
                                                                   {"TBuf", "Buffer"},
                                                                   {"GetTPipePtr", "GetPipePtr"}};
    const Tokens tokens(text);
    std::vector<Edit> edits;
    for (size_t at = 0; at < tokens.size(); ++at) {
        need(!tokens.is(at, {"TBufPool", "TSCM", "TQueSync", "LocalMemAllocator", "AllocEventID", "int4b_t"}),
             phrase("{} uses {}", "{} 使用了 {}", file, tokens[at].text));
        const auto name = kNames.find(tokens[at].text);
        const size_t first = tokens.is(at - 1, {"::"}) && tokens.is(at - 2, {"AscendC"}) ? at - 2 : at;
        if (name == kNames.end() || tokens.is(first - 1, {"using"})) continue;
        const size_t begin = tokens[first].offset;
        edits.push_back(
            {file, begin, tokens[at].offset + name->first.size() - begin, "asctune_shelf::" + name->second});
    }
    if (!edits.empty()) edits.push_back(include_in(file, text, tokens));
    return edits;
}

Proposal replace_pipe(const Subject& subject, Editor& /*editor*/) {
    const auto is_pipe = [](const Node& node) {
        return (node.kind == Kind::variable || node.kind == Kind::field) && node.type.ends_with("TPipe");
    };
    const Nodes pipes = subject.syntax.root().find(is_pipe);
    need(!pipes.empty(), {"the kernel has no TPipe", "kernel 没有使用 TPipe"});
    // The new class would keep its owner in memory just as a TPipe does, and the model would not see that.
    for (const Node* pipe : pipes)
        need(pipe->kind == Kind::variable || pipe->is_reference,
             {"the TPipe is a member of a class", "TPipe 是类的成员"});
    need_worth(mean_share(subject, [&](const Launch&) { return subject.chip.pipe_setup_ns / 1000; }),
               {"setting the TPipe up", "初始化 TPipe 的开销"});
    for (const CaseResult& result : subject.results) {
        for (const Launch& launch : result.launches) {
            need(launch.aic_us == 0, {"it uses the cube", "使用了 Cube"});
            need(launch.counters.queue_buffers <= 8, {"a queue has more than 8 buffers", "队列的 buffer 多于 8 个"});
        }
    }
    need_plain_calls(subject);
    Proposal proposal{
        .what = {"Tensors with addresses and plain flags take the place of TPipe, TQue and TBuf",
                 "用静态 Tensor 和普通事件取代 TPipe、TQue 和 TBuf"},
        .argument = {"The buffers lie where they did, each queue orders the same pipes, and no call needs a TPipe.",
                     "buffer 地址不变，各队列同步的流水不变，且没有调用依赖 TPipe。"},
        .edits = {{fs::path(kShelfFolder) / kHeader, 0, 0, shelf_file(kHeader)}}};
    for (const auto& [file, text] : subject.syntax.sources()) {
        if (is_source_file(file) && !is_shelf_template(file))
            std::ranges::move(renamed_in(file, text), std::back_inserter(proposal.edits));
    }
    return proposal;
}

}  // namespace

Offer static_tensors(const Subject& subject) {
    Offers offers(subject);
    offers.attempt("", std::bind_front(replace_pipe, std::cref(subject)));
    return offers.finish();
}

}  // namespace asctune
