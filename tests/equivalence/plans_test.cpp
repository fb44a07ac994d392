// Tuned programs against their originals, on inputs that the cases do not list and that the tuner is never shown.
#include <random>

#include "tests/workbench/system/command_test.h"

namespace asctune {
namespace {

struct Call {
    int rows = 150;
    int cols = 200;
    int level = 0;
    std::string word;
    float first_value = 1;  ///< Of every third row.
};

class HeldPlans : public CommandTest {
protected:
    void plant(const std::string& body, const std::string& host = "",
               const std::string& tune = "rewrites = false\n") const {
        use_program("../../equivalence/planted.asc");
        edit("// BODY", body);
        edit("// HOST", host);
        write("op/cases.csv",
              "input_shape;dtype;attrs\n[[256,128]];float32;{\"level\":0}\n[[301,200]];float32;{\"level\":0}\n");
        write("op/asctune.toml",
              "[build]\nsources = ['op.asc']\n[run]\ncommand = '{exe} {rows0} {dim0_1} {attr.level} {in0} "
              "{out0}'\n[tune]\n" +
                  tune);
    }

    [[nodiscard]] Reply tune() const {
        Reply reply = asctune("tune op --budget 12");
        EXPECT_EQ(reply.status, 0) << reply.output;
        return reply;
    }

    /// The output's bytes. The launches are in `last_`.
    std::string output_of(const std::string& project, const Call& call, const std::string& options = "") {
        std::vector<float> values(static_cast<size_t>(call.rows) * call.cols);
        for (size_t i = 0; i < values.size(); ++i)
            values[i] =
                i % (3 * static_cast<size_t>(call.cols)) == 0 ? call.first_value : static_cast<float>(i % 17) - 8;
        write("x.bin", std::string(reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes()));
        fs::remove(path("y.bin"));
        const Reply reply =
            asctune(trim(fmt::format("run {}/op.asc{} -- {} {} {} {} {} {}", project, options, call.rows, call.cols,
                                     call.level, path("x.bin").string(), path("y.bin").string(), call.word)));
        EXPECT_EQ(reply.status, 0) << project << reply.output;
        last_ = reply.json["launches"];
        return reply.status == 0 ? read_file(path("y.bin")) : "";
    }

    /// Also that the call is no ordinary one, as the comparison would then prove nothing.
    void expect_like_original(const Reply& tuned, const Call& call) {
        const std::string expected = output_of("op", call);
        std::vector<float> got(expected.size() / sizeof(float));
        std::memcpy(got.data(), expected.data(), expected.size());
        const std::string input = read_file(path("x.bin"));
        std::vector<float> tripled(got.size());
        std::memcpy(tripled.data(), input.data(), input.size());
        for (float& value : tripled) value *= 3;
        EXPECT_FALSE(got == tripled) << "nothing was planted there";
        for (const auto& plan : tuned.json["plans"])
            EXPECT_TRUE(output_of("op_asctune/" + plan["dir"].get<std::string>(), call) == expected)
                << plan["steps"] << tuned.output;
    }

    nlohmann::json last_;
};

TEST_F(HeldPlans, KeepABehaviourThatIsPlantedBehindAnUnlistedInput) {
    std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must come again.
    const auto draw = [&](int least, int most) { return least + static_cast<int>(random() % (most - least)); };
    const int cols = draw(300, 3000);
    const int rows = draw(400, 5000);
    const int level = draw(5, 90);
    const int limit = draw(100, 9000);
    const std::vector<std::pair<std::string, Call>> plants = {
        {fmt::format("cols == {}", cols), {.cols = cols}},
        {fmt::format("rows / 4 > {}", rows), {.rows = 4 * rows + 9, .cols = 8}},
        {fmt::format("level == {}", level), {.level = level}},
        {fmt::format("First(in) > {}.0f", limit), {.first_value = static_cast<float>(limit + 1)}}};
    for (const auto& [condition, call] : plants) {
        SCOPED_TRACE(condition);
        plant(fmt::format("if ({}) Adds(out, out, 1.0f, cols);", condition));
        const Reply reply = tune();
        EXPECT_GT(reply.json["geomean_speedup"], 2) << reply.output;
        expect_like_original(reply, call);
    }
}

TEST_F(HeldPlans, ATemplateStaysOffTheWaysOnWhichItWasNotRight) {
    const std::vector<std::tuple<std::string, Call, std::string>> plants = {
        {"rows == cols", {.rows = 77, .cols = 77}, "- cols != 0"},
        {"cols % 97 == 50", {.cols = 341}, "cols % 97 != 50"},
        {"rows * cols > 300000 && cols % 7 == 3", {.rows = 500, .cols = 703}, "Runs if"},
        {"(cols & (cols - 1)) == 0 && cols > 1024", {.cols = 8192}, "cols <= 1024"},
        {"(rows * 31 + cols * 7) % 1009 == 5", {.rows = 26, .cols = 318}, "(rows == 256 && cols == 128 "}};
    for (const auto& [condition, call, clause] : plants) {
        SCOPED_TRACE(condition);
        plant(fmt::format("Muls(out, out, {} ? 2.0f : 1.0f, cols);", condition));
        const Reply reply = tune();
        EXPECT_THAT(reply.json["plans"].dump(), HasSubstr("\"elementwise\"")) << reply.output;
        EXPECT_THAT(reply.output, HasSubstr(clause));
        expect_like_original(reply, call);
    }
}

TEST_F(HeldPlans, ARemainderThatOnlyRoundSizesMetIsNoConstant) {
    plant("Muls(out, out, cols % 128 < 8 && cols > 130 && cols % 4 == 3 ? 2.0f : 1.0f, cols);");
    const Reply reply = tune();
    EXPECT_GT(reply.json["geomean_speedup"], 2) << reply.output;
    expect_like_original(reply, {.cols = 1027});
}

TEST_F(HeldPlans, AGuardForIdleCoresThatNeverFiresCostsNoSizes) {
    plant("");
    edit("    TPipe pipe;", "    if (GetBlockIdx() * 2 >= 2 * rows + cols % 2) return;\n    TPipe pipe;");
    const Reply reply = tune();
    EXPECT_THAT(reply.json["unreached"].dump(), HasSubstr("op.asc:27"));
    EXPECT_THAT(reply.output, AllOf(HasSubstr("template elementwise"), Not(HasSubstr("rows == 256"))));
}

TEST_F(HeldPlans, AConstantStaysOffASizeThatNoRunHad) {
    plant("Muls(out, out, GetBlockIdx() == 1 && (rows * 31 + cols * 7) % 1009 == 5 ? 2.0f : 1.0f, cols);", "",
          "rewrites = false\nshelf = false\n[tune.knobs]\nCORES = [2, 16]\n");
    const Reply reply = tune();
    EXPECT_THAT(reply.output, HasSubstr("Changes: CORES 2 -> 16"));
    expect_like_original(reply, {.rows = 26, .cols = 318});
}

TEST_F(HeldPlans, WhatOneSizeAloneComparedIsNoConstant) {
    plant("Muls(out, out, (rows * 31 + cols * 7) % 1009 == 760 && rows != 256 ? 2.0f : 1.0f, cols);", "",
          "rewrites = false\nshelf = false\n[tune.knobs]\nCORES = [2, 16]\n");
    const Reply reply = tune();
    EXPECT_THAT(reply.json["plans"][0]["compared"]["conditions"].dump(), HasSubstr("rows == 256")) << reply.output;
    expect_like_original(reply, {.rows = 249, .cols = 159});
}

TEST_F(HeldPlans, AWayOnWhichAConstantWasWrongStaysShutAtOtherSizes) {
    plant("if (rows % CORES == CORES - 1 && cols % 8 == 7) Adds(out, out, 1.0f, cols);", "",
          "rewrites = false\nshelf = false\n[tune.knobs]\nCORES = [2, 16]\n");
    expect_like_original(tune(), {.rows = 153, .cols = 207});
}

TEST_F(HeldPlans, ARemainderByAConstantIsTriedWhereItsTwoValuesDisagree) {
    plant("if (rows % CORES == 0 && cols % 16 == 1) Adds(out, out, 1.0f, cols);", "",
          "rewrites = false\nshelf = false\n[tune.knobs]\nCORES = [2, 16]\n");
    expect_like_original(tune(), {.rows = 42, .cols = 257});
}

TEST_F(HeldPlans, AComparisonThatStoodStillGivesNoBound) {
    plant("Muls(out, out, rows % 256 == 0 && rows / 256 % 3 == 0 ? 2.0f : 1.0f, cols);");
    expect_like_original(tune(), {.rows = 768});
}

TEST_F(HeldPlans, AConstantThatSteersAResultStaysAsItIs) {
    plant("Muls(out, out, rows / CORES == 5 ? 2.0f : 1.0f, cols);", "",
          "rewrites = false\nshelf = false\n[tune.knobs]\nCORES = [2, 16]\n");
    const Reply reply = tune();
    expect_like_original(reply, {.rows = 11});
    EXPECT_THAT(reply.output, Not(HasSubstr("Changes: CORES")));
}

TEST_F(HeldPlans, ABoundThatIsMadeOfAConstantIsTriedOnBothSides) {
    plant("if (rows < CORES * 5) Adds(out, out, 1.0f, cols);", "",
          "rewrites = false\nshelf = false\n[tune.knobs]\nCORES = [2, 16]\n");
    const Reply reply = tune();
    EXPECT_THAT(reply.output, HasSubstr("CORES decides what op.asc:"));
    expect_like_original(reply, {.rows = 9});
}

TEST_F(HeldPlans, AWayOnWhichATemplateWasWrongStaysShutBesideData) {
    plant("Muls(out, out, (rows == cols ? 2.0f : 1.0f) + (First(in) - First(in)), cols);");
    expect_like_original(tune(), {.rows = 200, .cols = 200});
}

TEST_F(HeldPlans, NoneHasBuffersThatDoNotFitEvenIfNoCaseTouchesThem) {
    plant("", "", "rewrites = false\nshelf = false\n[tune.knobs]\nCORES = [2, 8, 16]\n");
    edit("    GlobalTensor<float> from, to;",
         "    TBuf<TPosition::VECCALC> spare; pipe.InitBuffer(spare, CORES * 16384);\nGlobalTensor<float> from, to;");
    const Reply reply = tune();
    EXPECT_THAT(reply.output, HasSubstr("Changes: CORES 2 -> 8"));
}

TEST_F(HeldPlans, ATableOfConstantsCountsAsABranch) {
    plant("const float factors[4] = {1, 1, 1, 2}; Muls(out, out, factors[rows >> 16 & 3], cols);");
    const Reply reply = tune();
    EXPECT_GT(reply.json["geomean_speedup"], 2) << reply.output;
    expect_like_original(reply, {.rows = 200000, .cols = 2});
}

TEST_F(HeldPlans, PinEveryArgumentThatATemplateDoesNotTake) {
    plant("if (extra != nullptr || settings.mode == Mode::kOther) Adds(out, out, 1.0f, cols);",
          R"(if (word == "extra") extra = x.data();
             if (word == "mode") settings.mode = Mode::kOther;
             if (word == "factor") settings.factors[1] = 5;
             if (word == "stride") settings.stride = cols / 2;)");
    const Reply reply = tune();
    EXPECT_THAT(reply.json["plans"].dump(), HasSubstr("\"elementwise\"")) << reply.output;
    EXPECT_THAT(reply.json["unreached"].dump(), HasSubstr("op.asc:43"));
    for (const char* word : {"extra", "mode", "factor", "stride"}) expect_like_original(reply, {.word = word});
}

TEST_F(HeldPlans, NoTemplateTakesThePlaceOfAnAtomicStore) {
    plant("", R"(if (word == "sum") y.load(argv[4]);)");
    edit("DataCopyPad(to[row * cols], out, oneRow);",
         "SetAtomicAdd<float>(); DataCopyPad(to[row * cols], out, oneRow); SetAtomicNone();");
    const Reply reply = tune();
    EXPECT_THAT(reply.json["considered"].dump(), HasSubstr("stores atomically"));
    expect_like_original(reply, {.word = "sum"});
}

TEST_F(HeldPlans, OverlappingBuffersStayWithTheOriginal) {
    // Each row is then three times the row before it, which one core has just written.
    plant("PipeBarrier<PIPE_ALL>();", R"(if (word == "chain") x.load(argv[4]), y.load(argv[4]), input = y.data();)");
    edit("CORES = 2", "CORES = 1");
    edit("from[row * settings.stride]", "from[(row == 0 ? 0 : row - 1) * settings.stride]");
    edit("outQueue.FreeTensor(out);", "outQueue.FreeTensor(out); PipeBarrier<PIPE_ALL>();");
    const Reply reply = tune();
    EXPECT_GT(reply.json["geomean_speedup"], 5) << reply.output;
    EXPECT_THAT(reply.output, HasSubstr("Apart({{y.data(), 4LL * rows * cols}}, {{input, 4LL * rows * cols}})"));
    expect_like_original(reply, {.rows = 40, .word = "chain"});
}

TEST_F(HeldPlans, AConstantKeepsItsOtherMeaningWhereNoRunWent) {
    plant(
        "for (uint32_t at = 0; at < cols; at += GROUP) Muls(out[at], out[at], 1.0f, cols - at < GROUP ? cols - at : "
        "GROUP);",
        R"(if (word == "head") aclrtMemset(input, 4 * GROUP, 0, 4 * GROUP);)",
        "rewrites = false\nshelf = false\n[tune.knobs]\nGROUP = [64, 256]\n");
    const Reply reply = tune();
    EXPECT_THAT(reply.output, HasSubstr("Changes: GROUP 64 -> 256"));
    expect_like_original(reply, {.word = "head"});
}

TEST_F(HeldPlans, AConstantKeepsItsOtherMeaningUnderValuesThatNoRunHad) {
    const std::string knobs = "rewrites = false\nshelf = false\n[tune.knobs]\nCORES = [2, 16]\n";
    const std::string by_block = "Adds(out, out, static_cast<float>(static_cast<int32_t>(GetBlockIdx())) * ";
    plant("if (level & 32) " + by_block + "1, cols);", "", knobs);
    const Reply by_bit = tune();
    EXPECT_THAT(by_bit.output, HasSubstr("Changes: CORES 2 -> 16"));
    expect_like_original(by_bit, {.level = 33});
    plant(by_block + "settings.factors[0], cols);", "settings.factors[0] = word.empty() ? 0 : std::stof(word);", knobs);
    const Reply by_float = tune();
    EXPECT_THAT(by_float.output, HasSubstr("Changes: CORES 2 -> 16"));
    expect_like_original(by_float, {.word = "2"});
}

TEST_F(HeldPlans, AVariableThatOtherCodeCanChangeIsNoConstant) {
    for (const char* host : {"int32_t late = 0; const auto set = [&] { late = 1; }; if (!word.empty()) set();",
                             "int32_t late = 0; int32_t* const slots[] = {&late}; if (!word.empty()) *slots[0] = 1;"}) {
        plant("Adds(out, out, static_cast<float>(level * static_cast<int32_t>(GetBlockIdx())), cols);", host,
              "rewrites = false\nshelf = false\n[tune.knobs]\nCORES = [2, 16]\n");
        edit("cols, level, settings);", "cols, late, settings);");
        const Reply reply = tune();
        EXPECT_THAT(reply.output, HasSubstr("late == 0"));
        expect_like_original(reply, {.word = "set"});
    }
}

TEST_F(HeldPlans, SettingsThatTheHostCannotCompareAreNotTakenForGranted) {
    const std::string table = R"(const Buffer table(4);
        const float value = word.empty() ? 0 : std::stof(word);
        aclrtMemcpy(extra = table.data(), 4, &value, 4, ACL_MEMCPY_HOST_TO_DEVICE);)";
    plant("Adds(out, out, *(__gm__ float*)extra, cols);", table);
    expect_like_original(tune(), {.word = "2"});

    const std::string by_block = "Adds(out, out, static_cast<float>(static_cast<int32_t>(GetBlockIdx())), cols);";
    const std::string knobs = "rewrites = false\nshelf = false\n[tune.knobs]\nCORES = [2, 16]\n";
    plant("if (((__gm__ Settings*)extra)->factors[0] != 0) " + by_block, table, knobs);
    EXPECT_THAT(tune().output, HasSubstr("no condition can pin `extra`"));

    plant("if (settings.flag.Get()) " + by_block, "", knobs);
    edit("struct Settings {",
         "class Flag {\n  bool is_set_ = false;\npublic:\n  __aicore__ bool Get() const { return is_set_; "
         "}\n};\nstruct Settings {");
    edit("uint32_t stride;", "uint32_t stride;\nFlag flag;");
    EXPECT_THAT(tune().output, HasSubstr("no condition can pin `settings.flag`"));
}

TEST_F(HeldPlans, AGoldenFunctionForTheListedSizesAloneExcusesNoOthers) {
    plant("Adds(out, out, static_cast<float>(static_cast<int32_t>(cols / 2048)), cols);", "",
          "rewrites = false\n[check]\ngolden = 'golden.py'\n");
    write("op/golden.py", "def golden(x, level):\n    return 3 * x\n");
    const Reply reply = tune();
    EXPECT_THAT(reply.json["plans"].dump(), HasSubstr("\"elementwise\"")) << reply.output;
    expect_like_original(reply, {.rows = 9, .cols = 2100});
}

TEST_F(HeldPlans, NoConstantChangesAboveDataThatNoRunHad) {
    plant("if (static_cast<int32_t>(First(in) * 1000) % 7919 == 7920) Adds(out, out, 1.0f, GROUP);");
    const Reply reply = tune();
    EXPECT_EQ(reply.json["geomean_speedup"], 1);
    EXPECT_THAT(reply.output, HasSubstr("a branch at op.asc:43 that no run reached"));
}

TEST_F(HeldPlans, RowsTooLongForTwoBuffersKeepOneUnlessTheUserRulesThemOut) {
    const std::string knobs = "rewrites = false\nshelf = false\n[tune.knobs]\nBUFFERS = [1, 2]\n";
    const auto plant_buffers = [&](const std::string& tune) {
        plant("", "", tune);
        edit("Queue, 1, cols", "Queue, BUFFERS, cols");
        edit("constexpr uint32_t GROUP", "constexpr uint32_t BUFFERS = 1;\nconstexpr uint32_t GROUP");
    };
    plant_buffers(knobs);
    const Reply guarded = tune();
    EXPECT_THAT(guarded.output,
                AllOf(HasSubstr("BUFFERS 1 -> 2"), testing::ContainsRegex("Runs if: .*cols <= [0-9]+")));
    const Call longest{.rows = 3, .cols = 30000};
    EXPECT_TRUE(output_of("op_asctune/op_optimized_A", longest) == output_of("op", longest));

    plant_buffers("valid = ['dim0_1 <= 512']\n" + knobs);
    const Reply free = tune();
    EXPECT_THAT(free.output, AllOf(HasSubstr("BUFFERS 1 -> 2"), Not(HasSubstr("cols <="))));

    plant_buffers("valid = ['dim0_1 <= 128']\n" + knobs);
    const Reply wrong = asctune("tune op");
    EXPECT_EQ(wrong.status, 2);
    EXPECT_THAT(wrong.output, HasSubstr("`dim0_1 <= 128`, which case 2"));
}

TEST_F(HeldPlans, TakeTheirCoresFromTheCard) {
    write("small.toml", replace_all(read_file(ASCTUNE_SOURCE_DIR "/npu/chips/Ascend950PR.toml"),
                                    "vector = { value = 64", "vector = { value = 40"));
    plant("");
    const Reply reply = tune();
    ASSERT_EQ(reply.json["plans"].size(), 2) << reply.output;
    for (const auto& plan : reply.json["plans"]) {
        const Call call{.rows = 4000, .cols = 512};
        const std::string expected = output_of("op", call);
        EXPECT_TRUE(output_of("op_asctune/" + plan["dir"].get<std::string>(), call, " --soc small.toml") == expected);
        EXPECT_EQ(last_[0]["blocks"], 40) << plan["steps"];
    }
}

}  // namespace
}  // namespace asctune
