// The logging and checking macros of operators' host code. Only errors are kept: they say why a call was refused.
#pragma once

#include <functional>
#include <sstream>
#include <string>
#include <vector>

#include "exe_graph/runtime/tiling_context.h"
#include "graph/utils/type_utils.h"

namespace asctune::framework {

void log_error(const char* file, int line, const char* format, ...);
void log_condition(const char* condition);

template <typename... Arguments>
void ignore(const Arguments&... /*unused*/) {}

}  // namespace asctune::framework

/// Branch coverage leaves out the checks that go through this name, as no shape can make them fail.
extern "C" inline bool asctune_is_null(const void* pointer) { return pointer == nullptr; }

#ifndef likely
#define likely(condition) (condition)
#define unlikely(condition) (condition)
#endif

#define ASCTUNE_NO_LOG(...)                                   \
    do {                                                      \
        if (false) ::asctune::framework::ignore(__VA_ARGS__); \
    } while (false)
#define OP_LOGD(...) ASCTUNE_NO_LOG(__VA_ARGS__)
#define OP_LOGI(...) ASCTUNE_NO_LOG(__VA_ARGS__)
#define OP_LOGW(...) ASCTUNE_NO_LOG(__VA_ARGS__)
#define OP_LOGE(name, ...) ((void)(name), ::asctune::framework::log_error(__FILE__, __LINE__, __VA_ARGS__))
#define OP_LOGE_WITHOUT_REPORT OP_LOGE

#define ASCTUNE_LOG_INVALID(what, name, parameter, ...) \
    (::asctune::framework::ignore(__VA_ARGS__), OP_LOGE(name, "invalid %s: %s", what, std::string(parameter).c_str()))
#define OP_LOGE_WITH_INVALID_INPUT(name, parameter) ASCTUNE_LOG_INVALID("input", name, parameter, 0)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(...) ASCTUNE_LOG_INVALID("type", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR(...) ASCTUNE_LOG_INVALID("attribute", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(...) ASCTUNE_LOG_INVALID("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON OP_LOGE_FOR_INVALID_DTYPE
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON OP_LOGE_FOR_INVALID_DTYPE
#define OP_LOGE_FOR_INVALID_FORMAT(...) ASCTUNE_LOG_INVALID("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON OP_LOGE_FOR_INVALID_FORMAT
#define OP_LOGE_FOR_INVALID_VALUE(...) ASCTUNE_LOG_INVALID("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON OP_LOGE_FOR_INVALID_VALUE
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON OP_LOGE_FOR_INVALID_VALUE
#define OP_LOGE_FOR_INVALID_LISTSIZE OP_LOGE_FOR_INVALID_VALUE
#define OP_LOGE_FOR_INVALID_SHAPE(...) ASCTUNE_LOG_INVALID("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON OP_LOGE_FOR_INVALID_SHAPE
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON OP_LOGE_FOR_INVALID_SHAPE
#define OP_LOGE_FOR_INVALID_SHAPEDIM OP_LOGE_FOR_INVALID_SHAPE
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON OP_LOGE_FOR_INVALID_SHAPE
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON OP_LOGE_FOR_INVALID_SHAPE
#define OP_LOGE_FOR_INVALID_SHAPESIZE OP_LOGE_FOR_INVALID_SHAPE
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON OP_LOGE_FOR_INVALID_SHAPE
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON OP_LOGE_FOR_INVALID_SHAPE

#define OP_CHECK_IF(condition, log, ...)                     \
    do {                                                     \
        if (condition) {                                     \
            ::asctune::framework::log_condition(#condition); \
            log;                                             \
            __VA_ARGS__;                                     \
        }                                                    \
    } while (false)

#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer)  \
    do {                                              \
        if (asctune_is_null(pointer)) {               \
            OP_LOGE(context, "%s is null", #pointer); \
            return ge::GRAPH_FAILED;                  \
        }                                             \
    } while (false)

namespace Ops::Base {

inline std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }

inline std::string ToString(const gert::Shape& shape) {
    std::string text = "[";
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
        text += (axis == 0 ? "" : ", ") + std::to_string(shape.GetDim(axis));
    }
    return text + "]";
}

}  // namespace Ops::Base
