// How an operator hands its infershape and tiling functions to the framework.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "exe_graph/runtime/tiling_context.h"
#include "securec.h"

namespace asctune::framework {

struct Functions {
    ge::graphStatus (*infer_shape)(gert::InferShapeContext*) = nullptr;
    ge::graphStatus (*infer_type)(gert::InferDataTypeContext*) = nullptr;
    ge::graphStatus (*tiling)(gert::TilingContext*) = nullptr;
    ge::graphStatus (*parse)(gert::TilingParseContext*) = nullptr;
    void* (*make_compile_info)() = nullptr;
    uint64_t value_inputs = 0;  ///< A bit for each declared input whose values the functions read.
    bool launches_when_empty = false;
};

/// These are defined by the program that loads the operator.
Functions& functions_of(const char* type);

}  // namespace asctune::framework

namespace gert {

class OpImplRegisterV2 {
    using Functions = asctune::framework::Functions;

public:
    explicit OpImplRegisterV2(const char* type) : functions_(&asctune::framework::functions_of(type)) {}

    OpImplRegisterV2& InferShape(decltype(Functions::infer_shape) function) {
        functions_->infer_shape = function;
        return *this;
    }
    OpImplRegisterV2& InferDataType(decltype(Functions::infer_type) function) {
        functions_->infer_type = function;
        return *this;
    }
    OpImplRegisterV2& InferShapeRange(ge::graphStatus (* /*function*/)(InferShapeRangeContext*)) { return *this; }
    OpImplRegisterV2& Tiling(decltype(Functions::tiling) function, size_t /*most_bytes*/ = 0) {
        functions_->tiling = function;
        return *this;
    }
    template <typename CompileInfo>
    OpImplRegisterV2& TilingParse(decltype(Functions::parse) function) {
        functions_->parse = function;
        functions_->make_compile_info = []() -> void* { return new CompileInfo(); };
        return *this;
    }
    OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t> inputs) {
        for (const int32_t input : inputs) functions_->value_inputs |= uint64_t{1} << input;
        return *this;
    }
    OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<int32_t> inputs) {
        return InputsDataDependency(inputs);
    }
    OpImplRegisterV2& OutputShapeDependOnCompute(std::initializer_list<int32_t> /*outputs*/) { return *this; }

private:
    Functions* functions_;
};

}  // namespace gert

#define ASCTUNE_JOIN_NOW(first, second) first##second
#define ASCTUNE_JOIN(first, second) ASCTUNE_JOIN_NOW(first, second)
#define ASCTUNE_UNIQUE(prefix) ASCTUNE_JOIN(prefix, __COUNTER__)

#define IMPL_OP(Type)                                                                     \
    [[maybe_unused]] static ::gert::OpImplRegisterV2 ASCTUNE_UNIQUE(asctune_functions_) = \
        ::gert::OpImplRegisterV2(#Type)
#define IMPL_OP_OPTILING(Type) IMPL_OP(Type)
#define IMPL_OP_INFERSHAPE(Type) IMPL_OP(Type)
