// Ctrl-C as an exception, so that child processes end and scratch folders go away.
#pragma once

namespace asctune {

void catch_interrupts();
[[nodiscard]] bool interrupt_requested();
void throw_if_interrupted();

/// While one lives, this thread does not see Ctrl-C, so that it can clean up after one.
class InterruptShield {
public:
    InterruptShield();
    ~InterruptShield();
    InterruptShield(const InterruptShield&) = delete;
    InterruptShield& operator=(const InterruptShield&) = delete;
};

}  // namespace asctune
