#include "tests/restructure/rewrite_test.h"

namespace asctune {
namespace {

TEST_F(RewriteTest, ClassWithQueues) {
    open("norm_queues.asc");
    EXPECT_GT(apply("spread-loop"), 20);
    EXPECT_THAT(code(), AllOf(HasSubstr("for (uint32_t row = rowBegin; row < rowEnd; row++)"),
                              HasSubstr("norm<<<asctune_shelf::VectorCores(),")));
    EXPECT_EQ(launch().blocks, 64);

    const uint64_t copies = launch().counters.copies_in;
    apply("hoist-loads");
    EXPECT_EQ(launch().counters.copies_in, copies / 2 + 64);
    EXPECT_THAT(code(), HasSubstr("gammaLocal = inQueueGammaKept;"));

    EXPECT_GT(apply("narrow-barriers"), 1.05);
    EXPECT_THAT(code(), AllOf(Not(HasSubstr("PIPE_ALL")), HasSubstr("CopyIn(row); Compute(); CopyOut(row);")));

    EXPECT_GT(apply("double-buffer"), 1.01);
    EXPECT_THAT(code(),
                AllOf(HasSubstr("InitBuffer(inQueueX, bufferCount,"), HasSubstr("InitBuffer(inQueueGamma, 1,")));

    EXPECT_GT(apply("move-pipe-out"), 1.02);
    EXPECT_THAT(code(), AllOf(HasSubstr("AscendC::TPipe kernelPipe; KernelNorm op;"),
                              HasSubstr("TPipe& pipe = *GetTPipePtr();")));

    const uint64_t stores = launch().counters.copies_out;
    EXPECT_GT(apply("batch-rows"), 1.02);
    EXPECT_LT(launch().counters.copies_out, stores / 4);
    EXPECT_THAT(code(), HasSubstr("outQueueYRows.Store(outQueueY, yGm[row * cols], params.blockLen);"));
}

TEST_F(RewriteTest, LongRowsThatWaitForTheirSum) {
    open("norm_queues.asc", "Ascend910B1", "float32", {{"{1024, 200}", "{64, 3000}"}});
    apply("hoist-loads");
    apply("narrow-barriers");
    apply("double-buffer");
    EXPECT_GT(apply("prefetch"), 1.1);
    EXPECT_THAT(code(), AllOf(HasSubstr("VECIN, 2> inQueueX"), HasSubstr("if (nextRow < rows) { CopyIn(nextRow); }")));
    EXPECT_GT(apply("fold-reductions"), 1.05);
    EXPECT_THAT(code(), HasSubstr("FoldedReduceSum(sum, yLocal, workBuf.Get<float>(), cols);"));
}

TEST_F(RewriteTest, NothingIsLoadedAheadIntoASingleBuffer) {
    open("norm_queues.asc", "Ascend910B1", "float32",
         {{"{1024, 200}", "{64, 3000}"},
          {"row++) {\n", "row += rows > 0) {\nconst uint32_t own = row;\n"},
          {"CopyIn(row);", "CopyIn(own);"}});
    EXPECT_NEAR(apply("prefetch"), 1, 0.05);
}

TEST_F(RewriteTest, LoadsThatFollowAVariableAndScratchThatIsReadStay) {
    open("norm_queues.asc", "Ascend910B1", "float32",
         {{"{1024, 200}", "{64, 3000}"},
          {"xGm[row * cols]", "xGm[done]"},
          {"CopyOut(row);", "CopyOut(row); done += cols;"},
          {"    uint32_t cols;\n    float inverseCols;\n};\n\nextern",
           "    uint32_t cols, done = 0;\n    float inverseCols;\n};\n\nextern"},
          {"// The weight comes last.", "if (rows == 0) AscendC::Add(yLocal, yLocal, workBuf.Get<float>(), cols);"}});
    EXPECT_THAT(ask("prefetch").why_not.en, HasSubstr("the loads use what line"));
    EXPECT_THAT(ask("fold-reductions").why_not.en, HasSubstr("scratch buffer of its own"));
}

TEST_F(RewriteTest, ALoadThatHandsSomethingBackStays) {
    open("norm_queues.asc", "Ascend910B1", "float32",
         {{"CopyIn(row);", "uint32_t loaded = 0; CopyIn(row, loaded);"},
          {"CopyIn(uint32_t row) {", "CopyIn(uint32_t row, uint32_t& loaded) { loaded = row;"},
          {"CopyOut(row);", "CopyOut(loaded);"}});
    EXPECT_THAT(ask("prefetch").why_not.en, HasSubstr("may change a variable"));
}

TEST_F(RewriteTest, PlainFunctionWithBuffers) {
    open("norm_plain.asc", "Ascend910B1");
    EXPECT_GT(apply("spread-loop"), 15);
    EXPECT_THAT(code(), HasSubstr("offset += row_count * GetBlockIdx() / GetBlockNum() * width;"));
    apply("hoist-loads");
    EXPECT_LT(code().find("DataCopy(weight, w_gm, width);"), code().find("for (int r"));
    EXPECT_GT(apply("ping-pong"), 1.1);
    EXPECT_THAT(code(), HasSubstr("LocalTensor<float>& values = buffer_side == 0 ? values_ping : values_pong;"));
    EXPECT_THAT(ask("fuse-calls").why_not.en, HasSubstr("only dav-3510"));
}

TEST_F(RewriteTest, TemplateWithMemberTensors) {
    open("norm_template.asc", "Ascend950PR", "float16");
    EXPECT_GT(apply("spread-loop"), 15);
    apply("hoist-loads");
    EXPECT_LT(code().find("Cast(weight,"), code().find("for (int64_t i"));
    apply("narrow-barriers");
    EXPECT_THAT(code(), HasSubstr("Load(i * cols_, cols_); OrderPipes<AscendC::HardEvent::MTE2_V>();"));
    const uint64_t buffers = launch().counters.ub_buffers;
    apply("ping-pong");
    EXPECT_EQ(launch().counters.ub_buffers, buffers + 2);
    EXPECT_THAT(code(), HasSubstr("(bufferSide == 0 ? outBuf_ : outBufPong).Get<T>()"));
}

TEST_F(RewriteTest, StaticTensorsWithFlags) {
    open("static_tensors.asc", "Ascend910B1");
    EXPECT_GT(apply("spread-loop"), 10);
    EXPECT_THAT(code(),
                AllOf(HasSubstr("if (first != firstBegin) WaitFlag"), HasSubstr("<<<asctune_shelf::VectorCores(),")));
    EXPECT_GT(apply("ping-pong"), 1.05);
    EXPECT_THAT(code(), HasSubstr("LocalTensor<float> outPong(TPosition::VECCALC, pongBase + kTileBytes, kTile);"));
    EXPECT_THAT(ask("bypass-l2").why_not.en, HasSubstr("does not fit L2 takes only 0.0%"));
    chip.l2_bytes = 1 << 20;
    apply("bypass-l2");
    EXPECT_THAT(code(), AllOf(HasSubstr("source.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);"),
                              Not(HasSubstr("target.SetL2CacheHint"))));
}

TEST_F(RewriteTest, BanksOfStaticTensors) {
    open("static_tensors.asc", "Ascend910B1");
    const double vector_us = launch().pipe_us.at("vec");
    apply("pad-banks");
    EXPECT_LT(launch().pipe_us.at("vec"), 0.9 * vector_us);
    EXPECT_THAT(code(), HasSubstr("kTileBytes + 256 /* bank padding */"));
}

TEST_F(RewriteTest, BanksOfBuffers) {
    open("tiles.asc", "Ascend910B1", "float32",
         {{"share / 512 * 8 + 64", "1024"}, {"<<<64,", "<<<2,"}, {"sizeof(T)", "4"}, {"Div(y, x, e,", "Mul(y, x, e,"}});
    const double vector_us = launch().pipe_us.at("vec");
    apply("pad-banks");
    EXPECT_LT(launch().pipe_us.at("vec"), vector_us);
    EXPECT_THAT(code(), HasSubstr("pipe.InitBuffer(scratchPadding, 256);"));
}

TEST_F(RewriteTest, TailAfterWholeTiles) {
    open("tail.asc");
    EXPECT_GT(apply("double-buffer"), 1.05);
    EXPECT_THAT(code(), AllOf(HasSubstr("TILE = 12288;"), HasSubstr("InitBuffer(inQueue, QUEUE_BUFFERS,")));
    EXPECT_GT(apply("spread-loop"), 5);
    EXPECT_THAT(code(), HasSubstr("if (length % TILE != 0 && GetBlockIdx() == GetBlockNum() - 1)"));
}

TEST_F(RewriteTest, QueuesOfACubeCoreGrowWhereTheirMemoryHasRoom) {
    open("queued_product.asc", "Ascend910B1", "float16",
         {{"RIGHT_BYTES = SIDE * DEPTH * sizeof(half)", "RIGHT_BYTES = 40960"}});
    EXPECT_GT(apply("double-buffer"), 1.1);
    EXPECT_THAT(code(),
                AllOf(HasSubstr("InitBuffer(tileQueue, QUEUE_BUFFERS,"),
                      HasSubstr("InitBuffer(leftQueue, QUEUE_BUFFERS,"), HasSubstr("InitBuffer(rightQueue, 1,")));
}

TEST_F(RewriteTest, OneTileForTwoTypes) {
    open("tiles.asc", "Ascend950PR", "float16",
         {{"    const uint32_t tile = share / 512 * 8 + 64;\n", ""},
          {"using namespace AscendC;", "using namespace AscendC;\nconstexpr uint32_t tile = 1024;"},
          {"<<<64,", "<<<2,"},
          {"<float>", "<half>"}});
    EXPECT_THAT(ask("fit-tiles").why_not.en, HasSubstr("the search for constants sets the tile"));
    const uint64_t bytes = launch().counters.ub_bytes;
    add_case_that_uses(2 * bytes);
    EXPECT_GT(apply("fit-tiles"), 1.05);
    EXPECT_EQ(launch().counters.ub_bytes, 2 * bytes);
    EXPECT_THAT(code(), HasSubstr("constexpr uint32_t tile = TILE_BYTES / ("));
}

TEST_F(RewriteTest, ComputedTile) {
    open("tiles.asc");
    EXPECT_THAT(ask("spread-loop").why_not.en, HasSubstr("already divides its work"));
    EXPECT_GT(apply("fit-tiles"), 1.2);
    EXPECT_THAT(
        code(),
        HasSubstr("tile = (ASC_UB_SIZE) / UB_PARTS / (2 * sizeof(T) + 2 * sizeof(T) + sizeof(T)) / 512 * 512;"));
    const uint64_t calls = launch().counters.vector_calls;
    apply("fuse-calls");
    EXPECT_EQ(launch().counters.vector_calls, calls / 4);
    EXPECT_THAT(code(), AllOf(HasSubstr("Reg::StoreAlign(yAddr"), Not(HasSubstr("eAddr"))));
}

TEST_F(RewriteTest, CastsJoinAChain) {
    for (const std::string type : {"half", "bfloat16_t"}) {
        open("tiles.asc", "Ascend950PR", type == "half" ? "float16" : "bfloat16",
             {{"<float>", "<" + type + ">"},
              {"share / 512 * 8 + 64", "1024"},
              {"(scratch, tile * sizeof(T))",
               "(scratch, tile * 4); TBuf<TPosition::VECCALC> spare; pipe.InitBuffer(spare, tile * 4)"},
              {"SwishTile(out, in, scratch.Get<T>(), count);",
               "LocalTensor<float > wide = scratch.Get<float >(), e = spare.Get<float >();\n"
               "Cast(wide, in, RoundMode::CAST_NONE, count); Exp(e, wide, count); Muls(e, e, 20000.0f, count);\n"
               "Div(wide, e, wide, count); Cast(out, wide, RoundMode::CAST_FLOOR, count);"}});
        const uint64_t calls = launch().counters.vector_calls;
        const double vector_us = launch().pipe_us.at("vec");
        apply("fuse-calls");
        EXPECT_LT(launch().pipe_us.at("vec"), vector_us);
        EXPECT_EQ(launch().counters.vector_calls, calls / 5);
        EXPECT_THAT(code(), AllOf(HasSubstr("Reg::Cast<Narrow, T, floorCast>(outReg"), Not(HasSubstr("wideAddr"))));
    }
}

TEST_F(RewriteTest, AReductionEndsAChain) {
    for (const std::string kind : {"Sum", "Max", "Min"}) {
        // The terms are negative, so a lane beyond the count would show in a maximum. The result overwrites one.
        open("queued_rows.asc", "Ascend950PR", "float32",
             {{"{128, 64}", "{16, 3000}"},
              {"p.cols, 32, false", "p.cols, 1024, false"},
              {"Muls(out, in, 2.0f, cols);", fmt::format(R"(Muls(out, in, {}2.0f, cols);
                  Reduce{}(out, out, spareBuf.Get<float>(), cols);
                  Adds(in, in, 1.0f, cols);
                  Mul(out, out, in, cols);)",
                                                         kind == "Min" ? "" : "-", kind)}});
        const uint64_t calls = launch().counters.vector_calls;
        apply("fuse-calls");
        EXPECT_EQ(launch().counters.vector_calls, calls / 2);
        EXPECT_THAT(code(), HasSubstr("asc_vf_call<MulsReduce" + kind + "Fused<float>>("));
    }
}

TEST_F(RewriteTest, TermsThatOnlyAReductionReadsAreNotStored) {
    open("queued_rows.asc", "Ascend950PR", "float32",
         {{"{128, 64}", "{16, 3000}"},
          {"p.cols, 32, false", "p.cols, p.cols * 4, false"},
          {"Muls(out, in, 2.0f, cols);", R"(LocalTensor<float> squares = spareBuf.Get<float>();
              Muls(out, in, 2.0f, cols);
              Mul(squares, in, out, cols);
              ReduceSum(out, squares, squares, cols);)"}});
    const double vector_us = launch().pipe_us.at("vec");
    apply("fuse-calls");
    EXPECT_LT(launch().pipe_us.at("vec"), vector_us);
    EXPECT_THAT(code(), AllOf(HasSubstr("Reg::Select(terms, squaresReg"), Not(HasSubstr("squaresAddr"))));
}

TEST_F(RewriteTest, SmallShapes) {
    open("tiles.asc", "Ascend950PR", "float32", {{"{100, 999}", "{8, 999}"}, {"share / 512 * 8 + 64", "4096"}});
    EXPECT_GT(apply("fewer-cores"), 1.05);
    EXPECT_EQ(launch().blocks, 4);
    EXPECT_THAT(code(), HasSubstr("<<<BlocksFor((p.rows * p.cols), 64),"));
}

TEST_F(RewriteTest, VectorFunctions) {
    open("registers.asc");
    EXPECT_GT(apply("split-reduction"), 1.02);
    EXPECT_THAT(code(), HasSubstr("MERGING>(sumPart3, sumPart3, value, mask);"));
    EXPECT_GT(apply("unroll"), 1.02);
    EXPECT_THAT(code(), HasSubstr("#pragma unroll UNROLL_FACTOR for (uint16_t j"));
    const uint64_t calls = launch().counters.vector_calls;
    apply("merge-functions");
    EXPECT_EQ(launch().counters.vector_calls, calls / 3);
    EXPECT_THAT(
        code(),
        HasSubstr("RowSum(sumAddr, xAddr, count, repeats); Horner(yAddr, xAddr, count, repeats); Reg::LocalMemBar<"));
}

TEST_F(RewriteTest, QueuesWithoutAPipe) {
    open("prefetch.asc", "Ascend910B1", "float32", {{"output.FreeTensor", "output.template FreeTensor"}});
    EXPECT_THAT(ask("static-tensors").why_not.en, HasSubstr("the TPipe is a member of a class"));
    apply("move-pipe-out");
    const npu::Counters before = launch().counters;
    EXPECT_GT(apply("static-tensors"), 1.02);
    EXPECT_EQ(launch().counters.ub_bytes, before.ub_bytes);
    EXPECT_THAT(code(),
                AllOf(HasSubstr("asctune_shelf::Queue<TPosition::VECIN, 2> inputs[3];"), Not(HasSubstr("TPipe "))));
}

TEST_F(RewriteTest, ACallThatNeedsThePipeKeepsIt) {
    open("tail.asc", "Ascend950PR", "float32",
         {{"{512, 2048}", "{4, 64}"}, {"Muls(out, in, 2.0f, count)", "Tanh(out, in, count)"}});
    EXPECT_THAT(ask("static-tensors").why_not.en, HasSubstr("Tanh at line 24 needs a TPipe"));
}

TEST_F(RewriteTest, DependentIterationsAreRefused) {
    open("dependent.asc");
    const Offer offer = ask("spread-loop");
    EXPECT_TRUE(offer.proposals.empty());
    EXPECT_THAT(offer.why_not.en,
                AllOf(HasSubstr("through_buffer/row: line 39 reads what an earlier iteration left in rowBuf"),
                      HasSubstr("through_scalar/row: line 49 uses a value that an earlier iteration left"),
                      HasSubstr("through_output/row: line 18 reads y, which the loop writes"),
                      HasSubstr("last_one_wins/row: the store at line 23 does not advance")));
    EXPECT_TRUE(ask("hoist-loads").proposals.empty());
    EXPECT_TRUE(ask("ping-pong").proposals.empty());
}

}  // namespace
}  // namespace asctune
