// The host's view of the device's number types.
#include "acl/acl_base.h"
#include "npu/numerics/float16.h"

namespace npu = asctune::npu;

float aclFloat16ToFloat(aclFloat16 value) { return npu::half_to_float(value); }

aclFloat16 aclFloatToFloat16(float value) { return npu::float_to_half(value); }

size_t aclDataTypeSize(aclDataType dataType) {
    switch (dataType) {
        case ACL_DT_UNDEFINED:
        case ACL_STRING: return 0;
        case ACL_FLOAT16:
        case ACL_BF16:
        case ACL_INT16:
        case ACL_UINT16: return 2;
        case ACL_FLOAT:
        case ACL_INT32:
        case ACL_UINT32:
        case ACL_COMPLEX32: return 4;
        case ACL_DOUBLE:
        case ACL_INT64:
        case ACL_UINT64:
        case ACL_COMPLEX64: return 8;
        case ACL_COMPLEX128: return 16;
        default: return 1;
    }
}

// Clang calls these to round to `bfloat16_t`, and libgcc has them only from version 13.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" __bf16 __truncsfbf2(float value) { return std::bit_cast<__bf16>(npu::float_to_bf16(value)); }
extern "C" __bf16 __truncdfbf2(double value) { return std::bit_cast<__bf16>(npu::double_to_bf16(value)); }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
