// What the tuner puts before a launch in a private copy, to learn the values of the host's expressions there.
#pragma once

#include <type_traits>

#include "ascendc/builtins.h"
#include "npu/abi/survey.h"

namespace asctune::dialect {

template <typename T>
void note_value(uint32_t id, const T& value) {
    using npu::NoteKind;
    if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
        asctune_note_pointer(id, (const void*)value);  // NOLINT: it may point into any address space, or to a function.
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        asctune_note_number(id, NoteKind::integer, static_cast<double>(static_cast<int64_t>(value)));
    } else if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>) {
        asctune_note_number(id, NoteKind::real, static_cast<float>(value));
    } else {
        asctune_note_number(id, NoteKind::opaque, 0);
    }
}

template <typename T>
void note_structure(uint32_t id, const T& value) {
    asctune_note_structure(id, &value, sizeof(T));
}

template <typename T>
void note_type(uint32_t id) {
    constexpr npu::DType kType = api::type_of<T>();
    if (kType != npu::DType::other) asctune_note_number(id, npu::NoteKind::type, static_cast<int>(kType));
}

}  // namespace asctune::dialect
