// CAModel dumps, and the bottleneck classes that follow from them.
#include "src/evaluate/camodel/dumps.h"
#include "src/evaluate/camodel/record.h"
#include "src/optimise/diagnosis/vector_bottleneck.h"
#include "tests/workbench/scratch_test.h"

namespace asctune {
namespace {

std::string line(int cycle, const char* pipe, int id, const std::string& text) {
    return fmt::format("[info] [{:08}] (PC: 0x100) {:<9}: (Binary: 0x1) (ID: {:06}) {}\n", cycle, pipe, id, text);
}
std::string function_at(int cycle) { return line(cycle, "PUSHQ", 1, "VF  addr: 0x200,instr_num: 0x27,"); }

class Camodel : public ScratchTest {
protected:
    Dumps read(const std::string& starts, const std::string& ends) const {
        write("core0.veccore0.instr_popped_log.dump", starts);
        write("core0.veccore0.instr_log.dump", ends);
        return read_dumps(path(""), chip_);
    }

    /// The strongest class of one function that repeats `body`, whose lines end in the reverse of their order.
    std::string class_of(const std::vector<std::pair<const char*, std::string>>& body) const {
        std::string ends;
        for (int id = 0; id < 100 * std::ssize(body); id += static_cast<int>(body.size())) {
            for (int i = static_cast<int>(body.size()); i-- > 0;)
                ends += line(10, body[i].first, id + i, body[i].second);
        }
        return rank_bottlenecks(read(function_at(0), ends + function_at(5000)).slowest().demand).front().id;
    }

    npu::Chip chip_ = npu::load_chip("Ascend950PR");
};

TEST_F(Camodel, TheTotalIsTheLastEndMinusTheFirstStart) {
    const Dumps dumps =
        read(line(5, "PUSHQ", 0, "PUSH_PB") + function_at(80) + function_at(900),
             function_at(180) + function_at(1000) + line(2000, "MTE3", 9, "MOV") + "[info] ++++ done ++++.");
    EXPECT_EQ(dumps.vf_total_cycles(), 920);
    EXPECT_EQ(dumps.total_cycles(), 1995);
    EXPECT_EQ(dumps.slowest().first_functions.at(1).span.cycles(), 100);
    EXPECT_EQ(rank_bottlenecks(dumps.slowest().demand).front().id, "dispatch");
}

TEST_F(Camodel, ReadsEveryDialectOfALine) {
    for (const char* text :
         {"[00000089](PC: 0x4) SCALAR : (Binary: 0x80) scalar_neg(dType:0x0)",
          "\xEF\xBB\xBF[info] [00000089] (PC: 0x4) SCALAR   : (Binary: 0x80) (ID: 000008) scalar_neg\r"}) {
        const auto record = parse_dump_line(text);
        ASSERT_TRUE(record) << text;
        EXPECT_EQ(record->cycle, 89);
        EXPECT_EQ(record->mnemonic, "scalar_neg");
    }
}

TEST_F(Camodel, RefusesWhatWouldGiveAWrongTotal) {
    EXPECT_THAT(refusal([&] { read(function_at(1) + function_at(50), function_at(40)); }),
                HasSubstr("2 vector functions start and 1 end"));
    EXPECT_THAT(refusal([&] { read(function_at(1), function_at(40).substr(0, 40)); }), HasSubstr("instr_log.dump:1"));
    EXPECT_THAT(refusal([&] { read(function_at(1), "[1] x\r" + function_at(9)); }), HasSubstr("carriage return"));
    EXPECT_EQ(read(function_at(1), "a warning\n" + function_at(9)).slowest().unread_lines, 1);
    EXPECT_THAT(refusal([&] { read("hello", "hello"); }), HasSubstr("no line has the form"));
    EXPECT_THAT(refusal([&] { read(function_at(1), std::string(1 << 20, 'x')); }), HasSubstr("not a line"));
    fs::remove(path("core0.veccore0.instr_popped_log.dump"));
    EXPECT_THAT(refusal([&] { read_dumps(path(""), chip_); }), HasSubstr("instr_popped_log.dump is missing"));
}

TEST_F(Camodel, NamesTheClassFromTheMixChainsAndPorts) {
    const std::pair<const char*, std::string> load = {"RVECLD", "RV_VLDI Vd[0], Sn[6]=0x0"};
    EXPECT_EQ(class_of({load, {"RVECEX", "RV_VADD Dtype: F32 Vd[1], Vn[1], Vm[0]"}}), "dependency-chain");
    EXPECT_EQ(class_of({load, {"RVECEX", "RV_VEXP Dtype: F32 Vd[0], Vn[0]"}}), "long-instructions");
    EXPECT_EQ(class_of({load, {"RVECEX", "RV_VCMAX Vd[0], Vn[0]"}, {"RVECEX", "RV_VDUP Vd[0], Vn[0]"}}), "reduction");
    EXPECT_EQ(class_of({load, {"RVECST", "RV_VSTI Vd[0]"}}), "data-movement");
    EXPECT_EQ(class_of({load, {"RVECST", "RV_VSTI Vd[0]"}, {"RVECLD", "RV_SMEM_BAR"}}), "barriers");
}

TEST_F(Camodel, ReadsPublishedDumps) {
    const fs::path data = environment_variable("ASCTUNE_PUBLIC_DATA");
    if (data.empty()) GTEST_SKIP() << "ASCTUNE_PUBLIC_DATA is not set";
    EXPECT_EQ(read_dumps(data / "camodel/a5_softmax_vf_excerpt", chip_).vf_total_cycles(), 615);
    for (const auto& [folder, cycles] :
         {std::pair{"910b_fixture", 2976}, {"910_95_fixture", 5}, {"mixed_dialects_fixture", 364}}) {
        const Dumps dumps = read_dumps(data / "camodel" / folder, chip_);
        EXPECT_EQ(dumps.vf_total_cycles(), 0);
        EXPECT_EQ(dumps.total_cycles(), cycles);
    }
}

}  // namespace
}  // namespace asctune
