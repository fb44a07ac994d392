// The element types that each call on tensors takes. The instructions behind them take more, for the register forms.
#pragma once

#include "ascendc/builtins.h"
#include "npu/abi/type_sets.h"

namespace asctune::api {

/// On dav-3510 a call with a count is a loop of register instructions, which also has 8-bit and 64-bit elements.
enum class Form : uint8_t { count, repeats };

struct CallTypes {
    TypeSet on_2201;
    TypeSet on_3510;
    TypeSet with_count_on_3510 = 0;
    TypeSet with_count_on_2201 = 0;
};

template <Form form>
__attribute__((always_inline)) inline void require_type_of(const char* name, DType type, const CallTypes& legal) {
    const TypeSet on_2201 = legal.on_2201 | (form == Form::count ? legal.with_count_on_2201 : 0);
    const TypeSet on_3510 = legal.on_3510 | (form == Form::count ? legal.with_count_on_3510 : 0);
    if (!has(kArch == Arch::dav2201 ? on_2201 : on_3510, type)) require_type(name, type, on_2201, on_3510);
}

namespace legal {

inline constexpr TypeSet kBasic = kHalfAndFloat | types(DType::i16, DType::i32);
inline constexpr TypeSet kMedium = kShorts | kWords | kFloats;
inline constexpr TypeSet kScalable = kBasic | types(DType::bf16);
inline constexpr TypeSet kOneByte = kBytes | types(DType::boolean, DType::f8e4m3, DType::f8e5m2, DType::f8e8m0,
                                                   DType::hif8, DType::f4e2m1x2, DType::f4e1m2x2);

// clang-format off
inline constexpr CallTypes
    Abs{kHalfAndFloat, kBasic, types(DType::i8, DType::i64)},
    Neg{0, 0, kBasic | types(DType::i8, DType::i64)},
    Not{kShorts, kShorts | kWords | kHalfAndFloat, kBytes | kLongs},
    Relu{kHalfAndFloat | types(DType::i32), kHalfAndFloat | types(DType::i32), types(DType::i64)},
    Exp{kHalfAndFloat, kHalfAndFloat}, Ln = Exp, Sqrt = Exp, Rsqrt = Exp, LeakyRelu = Exp,
    Reciprocal{kHalfAndFloat, kHalfAndFloat, kLongs}, MulAddDst = Reciprocal, MulAddRelu = Reciprocal, FusedMulAddRelu = Reciprocal,

    Add{kBasic, kMedium, kBytes | kLongs | kComplex}, Sub = Add,
    Mul{kBasic, kMedium, kLongs | kComplex},
    Div{kHalfAndFloat, kShorts | kWords | kHalfAndFloat, kLongs | kComplex},
    Max{kBasic, kMedium, kBytes | kLongs}, Min = Max,
    And{kShorts, kShorts | kWords, kBytes | kLongs, kWords}, Or = And,
    Prelu{0, kHalfAndFloat}, AbsSub = Prelu, FusedAbsSub = Prelu, ExpSub = Prelu, FusedExpSub = Prelu,
    AddRelu{kHalfAndFloat | types(DType::i16), kHalfAndFloat | types(DType::i16), kLongs}, SubRelu = AddRelu,
    FusedMulAdd{kHalfAndFloat, kFloats, kLongs}, Axpy = FusedMulAdd,
    MulCast{types(DType::f16), types(DType::f16), types(DType::i64)},
    AddReluCast{AddRelu.on_2201, AddRelu.on_3510, types(DType::i64)}, SubReluCast = AddReluCast,
    AddDeqRelu{types(DType::i32), types(DType::i32)},

    Adds{kBasic, kScalable, kBytes | kLongs | kComplex},
    Muls{kBasic, kScalable, kLongs | kComplex},
    Maxs{kBasic, kScalable, kBytes | kLongs}, Mins = Maxs,
    Subs{0, kScalable, kLongs | kComplex},
    Divs{0, kHalfAndFloat, kLongs | kComplex},
    Ands{0, kShorts, kLongs}, Ors = Ands,
    ShiftLeft{kShorts | kWords, kShorts | kWords, kBytes | kLongs}, ShiftRight = ShiftLeft,

    Compare{kHalfAndFloat | types(DType::i32), kMedium, kBytes | kLongs | types(DType::f64)},
    CompareIntoRegister = Exp,
    // The instruction of dav-2201 writes bits, and nothing checks the type of their tensor.
    CompareResult{kEveryType, kBytes}, ComparesResult{kEveryType, types(DType::u8)},
    Select{kHalfAndFloat, kMedium, kBytes | kLongs | kComplex},
    Selector{kEveryType, types(DType::u8, DType::u16, DType::u32, DType::u64)},

    // The instruction knows which pairs there are.
    Cast{kEveryType, kEveryType & ~(kComplex | types(DType::f8e8m0, DType::f64)), kComplex | types(DType::f64)},

    Duplicate{kMedium, kMedium, kOneByte | kLongs | kComplex},
    CreateVecIndex{kBasic, kBasic, types(DType::i8, DType::i64)},
    Copy{kMedium, kMedium | types(DType::c32), kEveryType},
    Gather{kMedium, kMedium | kLongs | kComplex | types(DType::f64), kEveryType},
    GatherMask{kMedium, kMedium | kBytes},
    Interleave{0, kIntegers | kFloats},
    TransDataTo5HD{kBytes | kShorts | kWords | kHalfAndFloat, kBytes | kMedium},

    ReduceParts = Exp,
    ReduceRepeat{kHalfAndFloat, kShorts | kWords | kHalfAndFloat},
    ReduceSum{kHalfAndFloat, kHalfAndFloat | kWords, kLongs},
    ReduceMax{kHalfAndFloat, ReduceRepeat.on_3510, kLongs}, ReduceMin = ReduceMax;
// clang-format on

}  // namespace legal
}  // namespace asctune::api

/// Refuses the element type of `tensor` unless the row `Row` has it.
#define ASCTUNE_REQUIRE(name, Row, form, tensor) \
    ::asctune::api::require_type_of<::asctune::api::Form::form>(name, (tensor).kElementType, ::asctune::api::legal::Row)
