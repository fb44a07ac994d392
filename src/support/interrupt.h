// Ctrl-C as an exception, so that child processes end and scratch folders go away.
#pragma once

namespace asctune {

void catch_interrupts();
[[nodiscard]] bool interrupt_requested();
void throw_if_interrupted();

}  // namespace asctune
