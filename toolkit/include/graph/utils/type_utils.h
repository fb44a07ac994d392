// The names and sizes of types and formats.
#pragma once

#include <string>

#include "graph/types.h"

namespace ge {

class AscendString {
public:
    AscendString(const char* text = "") : text_(text) {}  // NOLINT(google-explicit-constructor)
    const char* GetString() const { return text_.c_str(); }

private:
    std::string text_;
};

inline const char* GetFormatName(Format format) {
#define ASCTUNE_FORMAT(name, number) \
    if (format == FORMAT_##name) return #name;
    ASCTUNE_FORMATS(ASCTUNE_FORMAT)
#undef ASCTUNE_FORMAT
    return "RESERVED";
}

class TypeUtils {
public:
    static bool GetDataTypeLength(DataType type, uint32_t& length) {
        if (GetSizeByDataType(type) < 0) return false;
        length = GetSizeByDataType(type);
        return true;
    }

    static std::string DataTypeToSerialString(DataType type) {
#define ASCTUNE_TYPE(name, ...) \
    if (type == DT_##name) return "DT_" #name;
        ASCTUNE_DATA_TYPES(ASCTUNE_TYPE)
#undef ASCTUNE_TYPE
        return "UNDEFINED";
    }

    static std::string FormatToSerialString(Format format) { return GetFormatName(format); }

    static AscendString DataTypeToAscendString(DataType type) { return DataTypeToSerialString(type).c_str(); }
    static AscendString FormatToAscendString(Format format) { return FormatToSerialString(format).c_str(); }
};

}  // namespace ge
