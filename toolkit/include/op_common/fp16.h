// The 16-bit floats of host code.
#pragma once

#include "acl/acl_base.h"

namespace Ops::Base {

struct fp16_t {
    uint16_t val = 0;

    fp16_t() = default;
    fp16_t(float value) : val(aclFloatToFloat16(value)) {}     // NOLINT(google-explicit-constructor)
    operator float() const { return aclFloat16ToFloat(val); }  // NOLINT(google-explicit-constructor)
};

struct bfloat16 {
    uint16_t value = 0;

    bfloat16() = default;
    explicit bfloat16(float wide) : value(__builtin_bit_cast(uint16_t, static_cast<__bf16>(wide))) {}
    operator float() const { return __builtin_bit_cast(__bf16, value); }  // NOLINT(google-explicit-constructor)
};

}  // namespace Ops::Base
