#include "src/support/interrupt.h"

#include <atomic>
#include <csignal>

#include "src/support/error.h"

namespace asctune {
namespace {

std::atomic<bool>& requested() {
    static constinit std::atomic<bool> flag = false;
    return flag;
}

int& shields() {
    thread_local int count = 0;
    return count;
}

}  // namespace

InterruptShield::InterruptShield() { ++shields(); }
InterruptShield::~InterruptShield() { --shields(); }

void catch_interrupts() {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, [](int) { requested() = true; });
}

bool interrupt_requested() { return requested() && shields() == 0; }

void throw_if_interrupted() {
    if (interrupt_requested()) throw Interrupted();
}

}  // namespace asctune
