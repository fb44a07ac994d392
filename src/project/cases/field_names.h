// What the fields of a case are called, and what to do about other names.
#pragma once

#include "src/support/text.h"

namespace asctune {

enum class Field : uint8_t { id, shape, dtype, range, attributes, note };

/// The documented name comes first.
const Strings& names_of(Field field);

/// Throws InputError for a name that looks like that of a field which is missing, as its default would give other
/// cases than were meant. While the ranges or attributes are missing, it warns of any other name that it does not know.
/// Two names are the same if their `key` is.
void check_field_names(const Strings& given, std::string (*key)(std::string_view), const std::string& place);

}  // namespace asctune
