// A case as the call that the operator framework takes. toolkit/operator/call.h has the other end.
#pragma once

#include "src/project/cases/case.h"
#include "src/support/json.h"

namespace asctune {

Json call_of(const Case& test_case);
Attribute attribute_of(const Json& value);
/// The tensors of an argument, which is null, one tensor or a list.
Json members_of(const Json& argument);

}  // namespace asctune
