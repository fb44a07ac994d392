// Sets of element types, with one bit for each.
#pragma once

#include "npu/abi/types.h"

namespace asctune::npu {

using TypeSet = uint32_t;

template <class... Types>
constexpr TypeSet types(Types... each) {
    return (TypeSet{0} | ... | (TypeSet{1} << static_cast<uint32_t>(each)));
}
constexpr bool has(TypeSet set, DType type) { return (set & types(type)) != 0; }

inline constexpr TypeSet kHalfAndFloat = types(DType::f16, DType::f32);
inline constexpr TypeSet kFloats = kHalfAndFloat | types(DType::bf16);
inline constexpr TypeSet kBytes = types(DType::i8, DType::u8);
inline constexpr TypeSet kShorts = types(DType::i16, DType::u16);
inline constexpr TypeSet kWords = types(DType::i32, DType::u32);
inline constexpr TypeSet kLongs = types(DType::i64, DType::u64);
inline constexpr TypeSet kIntegers = kBytes | kShorts | kWords | kLongs;
inline constexpr TypeSet kComplex = types(DType::c32, DType::c64);
inline constexpr TypeSet kEveryType = types(DType::other) - 1;

struct LegalTypes {
    TypeSet on_2201 = 0;
    TypeSet on_3510 = 0;

    [[nodiscard]] constexpr TypeSet on(Arch arch) const { return arch == Arch::dav2201 ? on_2201 : on_3510; }
};

}  // namespace asctune::npu
