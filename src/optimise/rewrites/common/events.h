// Flags between pipes: which ones a kernel has, and how to write more.
#pragma once

#include "src/optimise/rewrites/common/order.h"

namespace asctune {

/// "MTE2_V", for a flag or a call that fetches its id, also if a helper takes it as a template argument. Or empty.
std::string event_of(const Operation& operation);
/// With a TPipe, event ids must come from it.
bool has_pipe(const Trace& trace);
/// An event id for a flag that is waited for at once.
std::string spare_event_id(const Trace& trace, const std::string& event, int64_t least = 0);
/// Whether the chip has the event, and it cannot collide with the kernel's own flags.
bool can_write(const Trace& trace, const Event& event);
/// A kernel without a TPipe must end with one, which may so far have been one of a loop's.
void end_with_full_barrier(Editor& editor, const Trace& trace);
/// `call` is "SetFlag" or "WaitFlag".
std::string flag_line(std::string_view call, const std::string& event, const std::string& id);
Strings flag_pair(const std::string& event, const std::string& id);

}  // namespace asctune
