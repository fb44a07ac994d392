#include "src/optimise/rewrites/catalogue.h"

namespace asctune {

const std::vector<Rewrite>& rewrites() {
    constexpr auto kEarly = Rewrite::Turn::before_knobs;
    constexpr auto kLate = Rewrite::Turn::after_knobs;
    constexpr bool kIgnoresPaths = true;
    // Each judges from the profile whether it can gain, which says more than a case's bound does.
    static const std::vector<Rewrite> kRewrites = {
        {"spread-loop", {"Spread a loop over the cores", "把循环分到多核"}, kEarly, {}, spread_loop},
        {"hoist-loads", {"Hoist loads that do not change", "外提不变的搬入"}, kEarly, {}, hoist_loads},
        {"narrow-barriers", {"Drop or narrow barriers", "删除或收窄同步屏障"}, kEarly, {}, narrow_barriers},
        {"double-buffer", {"Double-buffer the queues", "队列开启 double buffer"}, kEarly, {}, double_buffer},
        {"ping-pong", {"Make plain buffers ping-pong", "普通 buffer 改为乒乓"}, kEarly, {}, ping_pong},
        {"move-pipe-out", {"Move TPipe out of the class", "把 TPipe 移出类"}, kEarly, {}, move_pipe_out, kIgnoresPaths},
        {"scalar-operands",
         {"Pass numbers in place of filled tensors", "用标量代替填充的 tensor"},
         kEarly,
         {},
         scalar_operands},
        // It cannot see into vector functions, so it comes before they are made.
        {"fit-tiles", {"Enlarge tiles to fit UB", "按 UB 容量放大 tile"}, kLate, {}, fit_tiles},
        // Its enablers cannot read what it leaves, and nor can most of those that follow.
        {.name = "compute-rows",
         .title = {"Compute on several rows per call", "一次调用计算多行"},
         .propose = compute_rows,
         .enablers = {"hoist-loads", "narrow-barriers", "double-buffer"},
         .shuts_out_others = true},
        {"fuse-calls", {"Fuse calls into a vector function", "把多个调用融合为向量函数"}, kLate, {}, fuse_calls},
        {"merge-functions", {"Merge vector functions", "合并向量函数"}, kLate, {}, merge_functions},
        {"split-reduction",
         {"Split a reduction over accumulators", "用多个累加器拆分归约"},
         kEarly,
         {},
         split_reduction},
        {"unroll", {"Unroll a vector loop", "展开向量循环"}, kEarly, {}, unroll, kIgnoresPaths},
        {"tiling-cores", {"Show the tiling function fewer cores", "让 tiling 函数少用核"}, kEarly, {}, tiling_cores},
        {"tiling-room", {"Show the tiling function less UB", "让 tiling 函数少用 UB"}, kEarly, {}, tiling_room},
        {"matmul-tiling", {"Search the Matmul tiling", "搜索 Matmul tiling"}, kLate, {}, matmul_tiling, kIgnoresPaths},
        {"bypass-l2", {"Bypass L2 for data read once", "只读一次的数据绕过 L2"}, kLate, {}, bypass_l2, kIgnoresPaths},
        {"pad-banks", {"Pad buffers against bank conflicts", "填充 buffer 以避免 bank 冲突"}, kLate, {}, pad_banks},
        {"batch-rows", {"Move several rows per copy", "一次搬运多行"}, kLate, {}, batch_rows},
        {"fewer-cores", {"Use fewer cores for small shapes", "小 shape 少用核"}, kLate, {}, fewer_cores},
        // The rewrites of loops cannot read what these three leave.
        {.name = "prefetch",
         .title = {"Load the next iteration early", "提前搬入下一次迭代的数据"},
         .propose = prefetch,
         .enablers = {"hoist-loads", "narrow-barriers", "double-buffer"}},
        {"fold-reductions", {"Fold rows before reducing them", "归约前先折叠"}, kLate, {}, fold_reductions},
        {.name = "keep-results",
         .title = {"Keep results in the vector unit", "结果留在向量单元"},
         .propose = keep_results,
         .enablers = {"hoist-loads", "narrow-barriers", "double-buffer"}},
        // The others look for queues and buffers, so this comes last.
        {"static-tensors", {"Do without a TPipe", "改用静态 Tensor"}, kLate, {}, static_tensors, kIgnoresPaths}};
    return kRewrites;
}

}  // namespace asctune
