// The parsers of the workbench and the driver, on damaged input.
#include "tests/workbench/fuzz_test.h"

#include "src/evaluate/camodel/record.h"
#include "src/evaluate/targets/msprof.h"
#include "src/optimise/search/plan_file.h"
#include "src/project/cases/case_writer.h"
#include "src/project/cases/cases_csv.h"
#include "src/project/config.h"
#include "src/project/placeholders.h"
#include "src/source/constraint.h"
#include "src/support/csv.h"
#include "toolkit/driver/rewrite.h"

namespace asctune {
namespace {

TEST_F(Fuzz, LaunchRewriterKeepsLinesAndPlaces) {
    fuzz(R"src(#define GO(t) k_##t<<<1, \
0>>>()
[[bisheng::core_ratio(1, 2)]] __global__ void k(int n) {
#if A
    __ubuf__ T<int> a[4]; f(R"(x
y)");
#endif
}
[host, aicore] int f() { return 1; }
int main() { ns::k<A<B>><<<n >> 1,
    nullptr, g(R"(s)")>>>(x); (*t[i])<<<1, 0>>>(); o->k<<<1>>>(); })src",
         [](const std::string& text) {
             const std::vector<driver::Token> tokens = driver::tokenize(text);
             const std::string code = driver::rewrite_dialect(text, tokens, {{"f ( ) "}, {"__global__"}});
             EXPECT_EQ(std::ranges::count(code, '\n'), std::ranges::count(text, '\n')) << code;
             EXPECT_EQ(driver::blank_dialect(text, tokens).size(), text.size());
         });
}

TEST_F(Fuzz, CaseFields) {
    const auto read_from = [&](const std::string& name) {
        return [this, name](const std::string& text) {
            const std::vector<Case> cases = read_cases(save(name, text), {"x", "y"});
            for (const Case& each : cases)
                EXPECT_THAT(each.input_bytes(), AllOf(testing::Ge(0), testing::Le(kMostCaseBytes)));
            EXPECT_THAT(cases_csv_text("op", cases), HasSubstr("\nop,"));
        };
    };
    fuzz(R"(id;input_shape;dtype;attrs;value_range
1;[[2, 3], null, [[4], (5,)]];['half', null, [int32, bool]];{"a": [0, -1], 'b': "inf"};[[-1, 2], None]
2;[[7]];fp32;;{x: {mean: [0, 1], std: 2}})",
         read_from("cases.csv"));
    fuzz(
        "cases:\n- &first\n  input_shape: [[2, 3], [4]]\n  dtype: [half]\n  attrs: {a: .nan}\n"
        "- <<: *first\n  case_id: 2\n  value_range: {y: [-1, 1]}\n",
        read_from("cases.yaml"));
}

TEST_F(Fuzz, CsvRowsSurviveBeingWrittenAgain) {
    fuzz("Title\r\n\r\nkey,\"b, c\",d\r\n1,\"two\nlines\",\"a \"\"quote\"\"\"\r\n2,,中文\r\n",
         [&](const std::string& text) {
             for (const CsvRow& row : read_csv(save("table.csv", text), {"key"}).rows) {
                 Strings cells = row.cells;
                 for (std::string& cell : cells) cell.insert(0, "x");  // No formula, comment or empty row.
                 const std::string again = "key" + std::string(cells.size(), ',') + "\n" + csv_line(cells);
                 EXPECT_EQ(read_csv(save("again.csv", again), {"key"}).rows.at(0).cells, cells);
             }
         });
}

TEST_F(Fuzz, Placeholders) {
    const Case test_case{.inputs = {{.shape = {2, 0}}, {.present = false}}, .attributes = {{"k", {"1", "1"}}}};
    fuzz("{exe} '{numel0} {{x}}' {dim0_-1} {rows0} {shape1} {in1} {out0} {attr.k} {layout} \"{case_id}\"",
         [&](const std::string& text) {
             const Strings words = split_command(text);
             EXPECT_EQ(expand(words, {.test_case = &test_case}).size(), words.size());
         });
}

TEST_F(Fuzz, Constraints) {
    fuzz("!(TILE * 2 % 0x20 != 0) && -CORES / (TILE - 8) <= 64u || 1'024 > TILE", [](const std::string& text) {
        const std::map<std::string, int64_t> values = {{"TILE", 8}, {"CORES", INT64_MIN}};
        const bool holds = satisfies(text, values);
        EXPECT_NE(satisfies("!(" + text + "\n\n)", values), holds);
    });
}

TEST_F(Fuzz, PlanFiles) {
    fuzz(
        "# Plan\n```toml\ngoal = 'g'\n[[step]]\nrewrite = 'unroll'\ntarget = 'f'\n[[step]]\ntemplate = 'e'\n"
        "bindings.x = 'a'\n[[step]]\nconstants = [{ name = 'T', value = 8, file = 'a', line = 3 }]\n```\n",
        [&](const std::string& text) {
            for (const WrittenPlan& plan : read_plans(save("plan.md", text))) EXPECT_FALSE(plan.steps.empty());
        });
}

TEST_F(Fuzz, CamodelRecords) {
    fuzz(
        "[info] [00000120] (PC: 0x100) PUSHQ    : (Binary: 0x1) (ID: 000007) VF  addr: 0x200,instr_num: 0x27,\n"
        "[00000130] (PC: 0x104) RVECEX : RV_VADD Dtype: F32\n++++ end\n",
        [&](const std::string& text) {
            for_each_record(save("log.dump", text), [&](const DumpRecord& record) {
                EXPECT_GE(record.cycle, 0);
                EXPECT_THAT(text, HasSubstr(std::string(record.mnemonic)));
            });
        });
}

TEST_F(Fuzz, ProfilerTables) {
    const auto read = [&](const std::string& text) {
        for (const Launch& launch : read_profile(save("table.csv", text)).launches) {
            EXPECT_GE(launch.task_us, 0);
            EXPECT_GE(launch.rank, -1);
        }
    };
    fuzz("Device_id,Name,Duration(us),Block Num,aiv_time(us),aiv_vec_ratio\n0,add,12.5,40,10,0.2\n1,mul,3,8,N/A,0\n",
         read);
    fuzz("block_id,aic_time(us),aiv_time(us),aiv_scalar_time(us),\n0,NA,40,30,\n1,NA,20,18,\n", read);
}

}  // namespace
}  // namespace asctune
