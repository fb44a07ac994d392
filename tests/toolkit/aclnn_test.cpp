// Packages of operators, and calls of their aclnn functions.
#include "tests/toolkit/workspace.h"

namespace asctune::driver {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

class Package : public Workspace {
protected:
    void SetUp() override {
        for (const char* name : {"aclnn_call", "scale_shift"})
            fs::copy(fs::path(ASCTUNE_SOURCE_DIR) / "examples" / name, path(name), fs::copy_options::recursive);
    }

    void edit(const std::string& file, const std::string& old_text, const std::string& new_text) const {
        std::string text = read_file(path(file));
        ASSERT_NE(text.find(old_text), std::string::npos) << old_text;
        write(file, text.replace(text.find(old_text), old_text.size(), new_text));
    }

    /// The outcome of the example's program, with this change for one run.
    [[nodiscard]] std::string failure_with(const std::string& file, const std::string& old_text,
                                           const std::string& new_text) const {
        const std::string before = read_file(path(file));
        edit(file, old_text, new_text);
        std::string output = failure_of(kBuildAndCall);
        write(file, before);
        return output;
    }

    static constexpr auto kBuildAndCall = "cmake -S aclnn_call -B build; cmake --build build; build/call";
    static constexpr auto kMain = "aclnn_call/main.cpp";
    static constexpr auto kHost = "scale_shift/op_host/scale_shift.cpp";
    static constexpr auto kKernel = "scale_shift/op_kernel/scale_shift.cpp";
};

TEST_F(Package, IsInstalledAndServesWithoutItsSources) {
    EXPECT_THAT(output_of(R"(cmake -S "$ASCENDC_CMAKE_DIR/operator_folder" -B build -DOPERATOR="$PWD/scale_shift" \
            -DASCEND_COMPUTE_UNIT=ascend910b
        cmake --build build --target binary package
        build/custom_opp_*.run --install-path="$PWD/opp"
        rm -r build scale_shift
        source opp/vendors/customize/bin/set_env.bash
        api=${ASCEND_CUSTOM_OPP_PATH%%:*}/op_api
        g++ aclnn_call/main.cpp -I"$ASCEND_HOME_PATH/include" -I"$api/include" -L"$api/lib" -lcust_opapi -lnnopbase
        ./a.out)"),
                AllOf(HasSubstr("SUCCESS"), EndsWith("3 * 7 = 21\n")));
    EXPECT_THAT(failure_of("source opp/vendors/customize/bin/set_env.bash; ASCTUNE_SOC=Ascend950PR ./a.out"),
                HasSubstr("it was not built for dav-3510"));
}

class OlderPackage : public Package {
protected:
    void SetUp() override {
        Package::SetUp();
        write("scale_shift/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.16.0)
            project(opp)
            include(cmake/func.cmake)
            set(vendor_name ours)
            add_compile_definitions(FROM_THE_TOP=1)
            string(APPEND CMAKE_CXX_FLAGS " -D FROM_THE_FLAGS=2")
            add_subdirectory(op_host)
            add_subdirectory(op_kernel)
            add_custom_target(gen_version_info ALL COMMAND false)
            install(FILES missing DESTINATION .)
            include(CPack))");
        write("scale_shift/cmake/func.cmake", R"(function(opbuild)
                message(FATAL_ERROR "this needs the vendor's tools")
            endfunction()
            add_library(common INTERFACE)
            target_compile_definitions(common INTERFACE _GLIBCXX_USE_CXX11_ABI=0 FROM_A_LIBRARY=4)
            target_compile_options(common INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-std=c++11 -funsigned-char>))");
        write("scale_shift/op_host/CMakeLists.txt", R"(opbuild(OPS_SRC scale_shift.cpp OUT_DIR ${ASCEND_AUTOGEN_PATH})
            add_library(cust_op_proto SHARED ${ASCEND_AUTOGEN_PATH}/op_proto.cc)
            add_library(cust_optiling SHARED scale_shift.cpp)
            target_compile_definitions(cust_optiling PRIVATE FOR_TILING=8)
            target_link_libraries(cust_optiling PRIVATE common absent_here)
            add_library(cust_opapi SHARED ${ASCEND_AUTOGEN_PATH}/aclnn_scale_shift.cpp)
            target_link_libraries(cust_opapi PRIVATE common))");
        write("scale_shift/op_host/left_out.cpp", "#error");
        write("scale_shift/op_kernel/CMakeLists.txt", R"(add_ops_compile_options(ScaleShift OPTIONS -g -DFOR_KERNELS)
            add_ops_compile_options(ALL COMPUTE_UNIT Ascend310P OPTIONS -DFOR_TILING)
            add_kernels_compile())");
    }

    static constexpr auto kBuild = R"(cmake -S scale_shift -B build -DASCEND_COMPUTE_UNIT=ascend910b \
            -DASCEND_CANN_PACKAGE_PATH=/nowhere
        cmake --build build --target all binary package
        )";
};

TEST_F(OlderPackage, IsMadeByItsOwnCommandsWithItsOwnOptions) {
    write(kKernel, "#if !defined(FOR_KERNELS) || defined(FOR_TILING)\n#error\n#endif\n" + read_file(path(kKernel)));
    edit(kHost, "shift != nullptr &&", "SUM == 15 && char(-1) > 0 && shift != nullptr &&");
    write(kHost,
          "#define SUM (FROM_THE_TOP + FROM_THE_FLAGS + FROM_A_LIBRARY + FOR_TILING)\n"
          "#if !defined(FOR_TILING) || defined(FOR_KERNELS)\n#undef SUM\n#define SUM 0\n#endif\n" +
              read_file(path(kHost)));
    EXPECT_THAT(output_of(std::string(kBuild) + R"(build/cust*.run --install-path="$PWD/opp"
        source opp/vendors/ours/bin/set_env.bash
        api=opp/vendors/ours/op_api
        g++ aclnn_call/main.cpp -I"$ASCEND_HOME_PATH/include" -I$api/include -L$api/lib -lcust_opapi -lnnopbase
        ./a.out)"),
                EndsWith("3 * 7 = 21\n"));
}

TEST_F(OlderPackage, RefusesWhatItCannotHonour) {
    edit("scale_shift/op_kernel/CMakeLists.txt", "-g", "--kernel-template-input=T=float");
    EXPECT_THAT(failure_of(kBuild), HasSubstr("does not implement '--kernel-template-input=T=float'"));
    write("scale_shift/cmake/util/ascendc_impl_build.py", "options = ['-DHIGH_PRECISION=1', '-DUSE_TABLE']");
    EXPECT_THAT(failure_of(kBuild), HasSubstr("USE_TABLE"));
    write("scale_shift/cmake/util/ascendc_impl_build.py", "# '-DOLD'\noptions = ['--cce-auto-sync=off']");
    EXPECT_THAT(failure_of(kBuild), AllOf(HasSubstr("--cce-auto-sync"), Not(HasSubstr("-DOLD"))));
    fs::remove_all(path("scale_shift/cmake/util"));
    edit("scale_shift/cmake/func.cmake", "message(", "execute_process(COMMAND g++ -DWIDE=1)\nmessage(");
    EXPECT_THAT(failure_of(kBuild), AllOf(HasSubstr("opbuild"), HasSubstr("-DWIDE")));
    edit("scale_shift/CMakeLists.txt", "set(vendor_name", "set(ASC_IGNORED_OPTIONS -DWIDE)\nset(vendor_name");
    edit("scale_shift/op_host/CMakeLists.txt", "add_library(cust_opapi",
         "set_source_files_properties(scale_shift.cpp PROPERTIES COMPILE_DEFINITIONS OWN)\nadd_library(cust_opapi");
    EXPECT_THAT(failure_of(kBuild), HasSubstr("COMPILE_DEFINITIONS of a single"));
}

TEST_F(Package, HasAKernelAndOptionsForEachChip) {
    const std::string kernel = read_file(path(kKernel));
    write("scale_shift/op_kernel/newer.cpp", "#if CHIP != 950\n#error\n#endif\n" + kernel);
    edit("scale_shift/op_kernel/newer.cpp", "yGm[at]", "yGm[at + 16]");
    write(kKernel, "#if CHIP != 910\n#error\n#endif\n" + kernel);
    edit("aclnn_call/CMakeLists.txt", "npu_op_package_add", R"(
        npu_op_kernel_sources(kernels OP_TYPE ScaleShift COMPUTE_UNIT Ascend950 KERNEL_FILE newer.cpp)
        npu_op_kernel_options(kernels ALL COMPUTE_UNIT Ascend950 OPTIONS -DCHIP=950)
        npu_op_kernel_options(kernels ScaleShift COMPUTE_UNIT ascend910b ascend310p OPTIONS -DCHIP=910)
        npu_op_package_add)");
    edit(kHost, R"(.AddConfig("ascend910b"))", R"(.AddConfig("ascend910b").AddConfig("ascend950"))");
    edit("aclnn_call/CMakeLists.txt", "UNIT ascend910b)", "UNIT ascend910b ascend950)");
    EXPECT_THAT(output_of(R"(cmake -S aclnn_call -B build
        cmake --build build; ASCTUNE_SOC=Ascend910B1 build/call)"),
                EndsWith("3 * 7 = 21\n"));
    EXPECT_THAT(failure_of("ASCTUNE_SOC=Ascend950PR build/call"), HasSubstr("newer.cpp:46: out-of-bounds"));
    edit("aclnn_call/CMakeLists.txt", "-DCHIP=910", "-DCHIP=910 --tiling_key=77,78");
    EXPECT_THAT(failure_of("cmake --build build; ASCTUNE_SOC=Ascend910B1 build/call"), HasSubstr("561003"));
}

TEST_F(Package, IsAStaticLibraryThatCMakeFinds) {
    edit("aclnn_call/CMakeLists.txt", "TYPE RUN", "TYPE STATIC CONFIG INSTALL_PATH ${CMAKE_INSTALL_PREFIX}");
    write("app/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.16)
        project(app CXX)
        find_package(customize REQUIRED)
        add_executable(app ../aclnn_call/main.cpp)
        target_link_libraries(app customize::static))");
    EXPECT_THAT(output_of(R"(cmake -S aclnn_call -B build -DCMAKE_INSTALL_PREFIX="$PWD/out"; make -C build install
        cmake -S app -B app -DCMAKE_PREFIX_PATH="$PWD/out"; make -C app; app/app)"),
                EndsWith("3 * 7 = 21\n"));
}

TEST_F(Package, NamesEachFaultAtTheUsersLine) {
    EXPECT_THAT(failure_with(kKernel, "yGm[at]", "yGm[at + 16]"),
                HasSubstr("\n" + path(kKernel).string() + ":43: out-of-bounds"));
    EXPECT_THAT(failure_with(kKernel, "yGm[at]", "nonsense"), HasSubstr("ScaleShift does not build for dav-2201"));
    EXPECT_THAT(failure_with(kMain, "ACL_FLOAT,", "ACL_INT32,"), HasSubstr("161002: ScaleShift: the definition of"));
    EXPECT_THAT(failure_with(kHost, "shift != nullptr &&", "shift == nullptr ||"),
                HasSubstr("561002: ScaleShift: " + path(kHost).string()));
    EXPECT_THAT(failure_with(kMain, "    aclrtSynchronizeStream(stream);", "aclnnScaleShift(0, 0, executor, stream);"),
                AllOf(HasSubstr("api-misuse: the executor was never made, or has already run"), HasSubstr("race")));
    edit(kHost, "return ge::GRAPH_SUCCESS;", "context->GetWorkspaceSizes(1)[0] = 64; return ge::GRAPH_SUCCESS;");
    EXPECT_THAT(failure_with(kMain, "workspace_bytes > 0", "false"), HasSubstr("needs a workspace of 64 bytes"));
}

TEST_F(Package, TakesViewsInAFunctionThatIsWrittenByHand) {
    edit("aclnn_call/CMakeLists.txt", "${ASCEND_AUTOGEN_PATH}/aclnn_scale_shift.cpp", "api.cpp");
    write("aclnn_call/api.cpp", R"(#include "aclnn_kernels/contiguous.h"
        #include "opdev/make_op_executor.h"
        extern "C" aclnnStatus aclnnScaleShiftGetWorkspaceSize(const aclTensor* x, const aclTensor* shift, double scale,
                                                               const aclTensor* y, uint64_t*, aclOpExecutor** result) {
            OP_CHECK_DTYPE_NOT_SAME(x, y, return ACLNN_ERR_PARAM_INVALID);
            auto own = CREATE_EXECUTOR();
            aclOpExecutor* executor = own.get();
            x = l0op::Contiguous(x, executor);
            const aclTensor* plain = executor->AllocTensor(x->GetViewShape(), x->GetDataType());
            CHECK_RET(ADD_TO_LAUNCHER_LIST_AICORE(ScaleShift, OP_INPUT(x, x), OP_OUTPUT(plain), OP_ATTR(scale - 1)) == 0, 1);
            l0op::ViewCopy(plain, y, executor);
            own.ReleaseTo(result);
            return ACLNN_SUCCESS;
        }
        extern "C" aclnnStatus aclnnScaleShift(void* memory, uint64_t bytes, aclOpExecutor* executor, aclrtStream stream) {
            return CommonOpExecutorRun(memory, bytes, executor, stream);
        })");
    // The input repeats its last element, which is then the only one that is right.
    edit(kMain, "values(count, 7);", "values(count); values.back() = 7; const int64_t stride = 0;");
    edit(kMain, "ACL_FLOAT, nullptr, 0,", "ACL_FLOAT, &stride, count - 1,");
    EXPECT_THAT(output_of(kBuildAndCall), EndsWith("3 * 7 = 21\n"));
    // Nobody writes the other elements, which matters only if the view has one of them.
    edit(kMain, "x_memory, bytes, values.data(), bytes,", "(float*)x_memory + count - 1, 4, &values.back(), 4,");
    EXPECT_THAT(output_of(kBuildAndCall), EndsWith("3 * 7 = 21\n"));
    EXPECT_THAT(failure_with(kMain, "&stride, count - 1,", "&stride, 0,"), HasSubstr(":43: uninitialized"));
    EXPECT_THAT(failure_with(kMain, "&stride, count - 1,", "&stride, count,"),
                HasSubstr("does not lie inside one allocation"));
}

TEST_F(Workspace, ACallerKeepsItsShapesInDescriptions) {
    write("main.cpp", R"(#include <cstdio>
        #include "acl/acl_op_compiler.h"
        int main() {
            int64_t sizes[] = {3, 5}, last = 0;
            aclTensorDesc* desc = aclCreateTensorDesc(ACL_FLOAT16, 2, sizes, ACL_FORMAT_ND);
            aclDataBuffer* buffer = aclCreateDataBuffer(sizes, aclGetTensorDescSize(desc));
            const bool has_third = aclGetTensorDescDimV2(desc, 2, &last) == ACL_SUCCESS;
            aclGetTensorDescDimV2(desc, aclGetTensorDescNumDims(desc) - 1, &last);
            printf("%zu %zu %ld %d", aclGetTensorDescElementCount(desc), aclGetDataBufferSizeV2(buffer), last, has_third);
            aclDestroyTensorDesc(desc);
            return aclDestroyDataBuffer(buffer);
        })");
    EXPECT_EQ(output_of(R"(g++ -std=c++11 main.cpp -I"$ASCEND_HOME_PATH/include" -lascendcl; ./a.out)"), "15 30 5 0");
}

TEST_F(Package, GivesEachKindOfOperandItsType) {
    write("def.cpp", R"(#include "register/op_def_registry.h"
        struct TopK : ops::OpDef {
            explicit TopK(const char* name) : OpDef(name) {
                Input("old_state").DataType({ge::DT_FLOAT});
                Input("parts").ParamType(ops::DYNAMIC).DataType({ge::DT_FLOAT});
                Input("sizes").ParamType(ops::OPTIONAL).DataType({ge::DT_INT64}).ValueDepend(ops::REQUIRED);
                Input("alpha").DataType({ge::DT_FLOAT}).Scalar();
                Output("old_state").DataType({ge::DT_FLOAT});
                Output("y").DataType({ge::DT_FLOAT});
                Attr("is_sorted").Bool();
                Attr("mode").AttrType(ops::OPTIONAL).String("a");
                Attr("axes").ListInt();
            }
        };
        OP_ADD(TopK);)");
    EXPECT_THAT(output_of(R"(asctune-operator generate . def.cpp; cat aclnn_top_k.h
        g++ -fsyntax-only -DASCTUNE_PACKAGE=package -I"$ASCEND_HOME_PATH/include" aclnn_top_k.cpp)"),
                HasSubstr("(aclTensor* oldStateRef, const aclTensorList* parts, const aclIntArray* sizesOptional, "
                          "const aclScalar* alpha, bool isSorted, char* modeOptional, const aclIntArray* axes, "
                          "const aclTensor* yOut, uint64_t* workspaceSize"));
}

}  // namespace
}  // namespace asctune::driver
