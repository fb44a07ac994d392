// Holds a call on tensors to the element types of its row in npu/abi/calls.def.
#pragma once

#include "ascendc/builtins.h"
#include "npu/abi/call_rules.h"

namespace asctune::api {

enum class Form : uint8_t { count, repeats };

template <Form form>
__attribute__((always_inline)) inline bool require_type_of(const char* name, DType type, const CallTypes& legal) {
    const TypeSet on_2201 = legal.on_2201 | (form == Form::count ? legal.only_with_count.on_2201 : 0);
    const TypeSet on_3510 = legal.on_3510 | (form == Form::count ? legal.only_with_count.on_3510 : 0);
    return has(kArch == Arch::dav2201 ? on_2201 : on_3510, type) || require_type(name, type, on_2201, on_3510);
}

}  // namespace asctune::api

/// Refuses the element type of `tensor` unless the row `Row` has it.
#define ASCTUNE_REQUIRE(name, Row, form, tensor) \
    ::asctune::api::require_type_of<::asctune::api::Form::form>(name, (tensor).kElementType, ::asctune::npu::legal::Row)
