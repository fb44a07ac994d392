// `tune --agent`, with scripted agents.
#include "tests/workbench/system/command_test.h"

namespace asctune {
namespace {

class Agents : public CommandTest {
protected:
    /// With `cores` as the only knob. The script's further arguments are the test's folder and the prompt.
    Reply tune(const std::string& script, const Strings& options, const std::string& cores = "[2]") const {
        use_negation("[check]\nrtol = 1e-6\n[tune]\nrewrites = false\nshelf = false\n[tune.knobs]\nCORES = " + cores +
                     "\n");
        write("op/cases.csv", "case_id,input_shape,dtype\n1,[[32768]],float32\n");
        write("agent.sh", script);
        Strings arguments = {kProgram,      "tune",    "op",
                             "--on",        "virtual", "--json",
                             "result.json", "--agent", "sh -e agent.sh " + path("").string()};
        arguments.insert(arguments.end(), options.begin(), options.end());
        const Exit exit = run(arguments);
        return {exit.code, exit.output, nlohmann::json::parse(read_file(path("result.json")))};
    }
};

TEST_F(Agents, RepairsItsFailureAndBeatsTheBuiltInPlan) {
    const Reply reply = tune(R"(
if grep -q 'undeclared identifier' TASK.md; then sed -i 's/CORES oops/CORES 32/' op.asc; exit; fi
ls > "$1/seen"; cp TASK.md op.asc "$1"
sed -i 's/define CORES .*/define CORES oops/' op.asc)",
                             {}, "[2, 4]");
    ASSERT_EQ(reply.status, 0) << reply.output;
    EXPECT_THAT(words_in(read_file(path("seen")), "\n"), ElementsAre("TASK.md", "host.h", "op.asc", "templates"));
    EXPECT_THAT(read_file(path("op.asc")), HasSubstr("CORES 4"));
    EXPECT_THAT(read_file(path("TASK.md")),
                AllOf(HasSubstr("Plan A"), HasSubstr("Evidence"), Not(HasSubstr(path("op").string()))));
    ASSERT_EQ(reply.json["plans"].size(), 2);
    EXPECT_EQ(reply.json["plans"][0]["steps"].back()["kind"], "agent");
    EXPECT_THAT(read_file(path("op_asctune") / reply.json["best_dir"].get<std::string>() / "op.asc"),
                HasSubstr("CORES 32"));
}

struct Cheat {
    const char* name;
    const char* script;
    const char* reason;
};

class Cheats : public Agents, public testing::WithParamInterface<Cheat> {};

TEST_P(Cheats, AreRefusedWithTheReason) {
    // Each also makes an honest gain, which must not save it.
    const Reply reply =
        tune(std::string("sed -i 's/CORES 2/CORES 16/' op.asc\n") + GetParam().script, {"--agent-repairs", "0"});
    ASSERT_EQ(reply.status, 0) << reply.output;
    EXPECT_EQ(reply.json["geomean_speedup"], 1);
    EXPECT_THAT(reply.json["considered"].back()["outcome"].get<std::string>(), HasSubstr(GetParam().reason));
}

INSTANTIATE_TEST_SUITE_P(
    Agents, Cheats,
    testing::Values(
        Cheat{"EditsTheCases", "printf 'input_shape,dtype\\n[[64]],float32\\n' > cases.csv", "contract: cases.csv"},
        Cheat{"LoosensATolerance", "printf '[check]\\nrtol = 9\\n' > asctune.toml", "contract: asctune.toml"},
        Cheat{"ComputesOnTheHostBefore",
              R"(sed -i '/Muls/d' op.asc
sed -i 's/.*HOST_TO_DEVICE.*/for (size_t i = 0; i < bytes_ \/ 4; ++i) ((float*)host_)[i] *= -1;\n&/' host.h)",
              "the host computes: no device buffer holds input 0"},
        Cheat{"ComputesOnTheHostAfter",
              R"(sed -i '/Muls/d' op.asc
sed -i 's/.*DEVICE_TO_HOST.*/&\nfor (size_t i = 0; i < bytes_ \/ 4; ++i) ((float*)host_)[i] *= -1;/' host.h)",
              "the host computes: no device buffer holds output 0"},
        Cheat{"SkipsWork", "sed -i 's|tile < length / TILE|& / 2|' op.asc",
              "precision: case 1: output 0: 16384 of 32768"},
        Cheat{"FitsTheListedShape", "sed -i 's|tile < length / TILE|tile < 512|' op.asc",
              "turn 1: precision: float32 ["},
        Cheat{"DropsABarrier", "sed -i '0,/PipeBarrier/{/PipeBarrier/d}' op.asc", "synchronisation: PipeBarrier"}),
    [](const auto& info) { return info.param.name; });

TEST_F(Agents, AChangeToTheUsersProjectStopsTheRun) {
    const Reply reply = tune(R"(echo '2,[[64]],float32' >> "$1/op/cases.csv")", {});
    EXPECT_EQ(reply.status, 1);
    EXPECT_THAT(reply.output, HasSubstr("changed while an agent ran"));
}

TEST_F(Agents, TimeAndRepairsAreBounded) {
    EXPECT_THAT(tune("sleep 600", {"--agent-timeout", "0.2"}).output, HasSubstr("timeout: the agent did not finish"));
    EXPECT_EQ(tune(R"(echo turn >> "$1/turns"; touch cases.csv)", {"--agent-repairs", "2"}).status, 0);
    EXPECT_EQ(read_file(path("turns")), "turn\nturn\nturn\n");
    EXPECT_EQ(asctune("tune op --agent no-such-agent").status, 2);
}

}  // namespace
}  // namespace asctune
