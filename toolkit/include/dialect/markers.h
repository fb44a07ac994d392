// Calls that toolkit/passes puts around the arguments of the API, and later removes. Each returns its first argument.
#pragma once

#include <cstdint>

extern "C" {
/// `value` goes into a parameter or field of 8 or 16 bits.
int64_t asctune_parameter(int64_t value, int64_t bits, int64_t is_signed, const char* name) noexcept;
/// The call takes a reference to these bytes, and will read them.
void* asctune_read_by_call(void* object, int64_t bytes) noexcept;
}
